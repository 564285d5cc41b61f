import assert from "node:assert/strict";
import { test } from "node:test";
import { otherRadarTotals, radar, radarStretch, radarTotals } from "./inputs.js";
import {
  figures,
  file,
  inAddress,
  names,
  open,
  pixels,
  press,
  run,
  status,
  stretches,
  texts,
  trace,
} from "./support.js";

// The tracks of the radar's timeline. Each thread has a heading first.
const [FLOWS, FRONT_END_CALLS, BACK_END_CALLS, POOL, QUEUE] = [1, 5, 8, 10, 12];
const [RED, BLUE] = ["209,36,47,255", "11,92,196,255"];

const pointAt = async (page, track, milliseconds) => {
  const { width } = await page.locator("canvas").boundingBox();
  const position = { x: (width * milliseconds) / 100, y: 20 * track + 30 };
  await page.click("canvas", { position });
  return status(page, "#timeline");
};

test("totals alone give the overruns, the threads, the gauges and a histogram", async (t) => {
  const page = await open(t, [radarTotals]);
  const [overrun] = await names(page, "#overruns");
  assert.match(overrun, /number 6 took 12.5 ms .*back took .* more than usual, blocked/);
  assert.ok(run("fmt-profile", [radarTotals, "--view", "overruns"]).includes(overrun));
  const notes = await texts(page, "#overruns p:visible:not(.hint)");
  assert.deepEqual(notes, ["dwell overran its budget in 1 of 10 calls."]);
  assert.equal((await figures(page, "front end", "#threads")).utilisation, "20.0%");
  assert.equal((await figures(page, "queue", "#gauges")).most, "3");

  assert.equal(await page.textContent("#row h3"), "dwell");
  const [usual, slow, overruns] = await texts(page, "#row rect title");
  assert.match(usual, /^9 calls from 6\.00 ms to 6\.\d+ ms$/);
  assert.match(slow, /^1 call from 12\.\d ms to 12\.\d ms$/);
  assert.equal(overruns, "12.5 ms, at 60.0 ms");
  assert.deepEqual(await texts(page, "#row .late title"), [slow, overruns]);
});

test("each frame's time stands against its budget, and a late one leads to its call", async (t) => {
  const page = await open(t, [radar]);
  const chart = page.locator("#row figure").last();
  assert.match(await chart.textContent(), /up to 12.5 ms against a budget of 8.00 ms/);
  assert.equal(await chart.locator("rect").count(), 10);
  const late = "dwell (number 6) [late]: 12.5 ms of a budget of 8.00 ms, at 60.0 ms on flows";
  for (const link of [chart.locator(".late"), page.locator("#overruns .link")]) {
    await link.click();
    assert.equal(await status(page, "#timeline"), late);
    await press(page, "ArrowLeft");
  }
});

test("the timeline has flows, a pool's work and gauges, and the late call is red", async (t) => {
  const page = await open(t, [radar]);
  assert.equal(await status(page, "#timeline"), "40 calls in 100 ms");
  assert.equal(stretches(await pixels(page, FLOWS, 17), RED), 1);
  assert.equal(await pointAt(page, POOL, 21), "front (part): 1.00 ms, at 20.5 ms on pool");
  assert.equal(await pointAt(page, QUEUE, 78), "queue: 3, from 73.0 ms to 83.0 ms");
  assert.match(await pointAt(page, BACK_END_CALLS, 65), /^back: 9.50 ms/);
  assert.match(
    await pointAt(page, FLOWS + 1, 74),
    /^dwell \(number 7\)/,
    "it overlaps the one before",
  );
});

test("picking a flow, or a call in one of its stages, outlines its stages", async (t) => {
  const page = await open(t, [radar]);
  for (const [track, milliseconds, expected] of [
    [FLOWS, 33, [33, 36]],
    [FRONT_END_CALLS, 41, [43, 46]],
  ]) {
    await pointAt(page, track, milliseconds);
    const outline = await pixels(page, BACK_END_CALLS - 1, 1);
    const covered = [outline.indexOf(BLUE), outline.lastIndexOf(BLUE)];
    assert.deepEqual(
      covered.map((x) => Math.round((100 * x) / outline.length)),
      expected,
    );
  }
});

test("Down from a late flow goes through its stages, and then to the gauge at that time", async (t) => {
  const page = await open(t, [radar]);
  await page.click("#overruns .link");
  const visited = [];
  for (const key of [...Array(6).fill("ArrowDown"), ...Array(6).fill("ArrowUp")]) {
    await press(page, key);
    visited.push((await status(page, "#timeline")).replace(/ on .*/, ""));
  }
  const down = [
    "front stage of dwell (number 6): 2.00 ms, at 60.0 ms",
    "front: 2.00 ms, at 60.0 ms",
    "back stage of dwell (number 6): 9.50 ms, at 63.0 ms",
    "back: 9.50 ms, at 63.0 ms",
    "front (part): 1.00 ms, at 60.5 ms",
    "queue: 0, from 63.0 ms to 73.0 ms",
  ];
  assert.deepEqual(visited.slice(0, 6), down);
  assert.deepEqual(visited.slice(6, 11), down.slice(0, 5).reverse());
  assert.match(visited[11], /^dwell \(number 6\)/);
});

test("a detail that begins with its call's name stands for both", async (t) => {
  const span = ["interval", 0, 9, { args: { detail: "interval 5" } }];
  const page = await open(t, [trace("named.json", [span])]);
  await page.press("#timeline .box", "ArrowDown");
  assert.match(await status(page, "#timeline"), /^interval 5: /);
});

test("the histogram has the terminal's bins, so just the late calls are red", async (t) => {
  const header = "# tag : total ticks : num calls : op count : mops : budget ticks : overruns";
  const input = file(
    "near-budget.txt",
    `# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: 1000\n${header}
compress : 420 : 40 : 0 : 0 : 64 : 4
# durations: 1000000*34 62500000*2 65500000*2 66600000*2\n# end\n`,
  );
  const page = await open(t, [input]);
  const lines = run("fmt-profile", [input, "--view", "histogram"]).matchAll(
    /^ *(.+?s) +(.+?s) +([1-9]\d*) /gm,
  );
  const bins = [...lines].map(([, from, to, calls]) => `${calls} calls from ${from} to ${to}`);
  assert.deepEqual(await texts(page, "#row rect title"), bins);
  assert.deepEqual(await texts(page, "#row .late title"), ["4 calls from 64.0 ms to 66.7 ms"]);
});

test("only a call that is on the timeline has a link", async (t) => {
  const page = await open(t, [otherRadarTotals, radar]);
  assert.deepEqual(await texts(page, "#overruns [data-heading=start]"), ["30.0 ms", "60.0 ms"]);
  assert.deepEqual(await texts(page, "#overruns .link"), ["60.0 ms"]);
  assert.equal((await figures(page, "dwell")).longest, "12.6 ms");
  assert.ok(!(await texts(page, "#tree .link")).includes("12.6 ms"));
  assert.ok(await page.isHidden("text=Go to the longest call"));
  assert.ok(await page.isVisible("text=10 of its 20 calls in turn"));
});

test("an incident of a row below --depth has no link", async (t) => {
  const late = (name, ts, dur) => ({ ph: "X", name, ts, dur, args: { budget: 10 } });
  const traceEvents = [late("dwell", 0, 90), late("compress", 20, 50)];
  const input = file("nested.json", JSON.stringify({ sigprof: 1, traceEvents }));
  const starts = async (...args) => texts(await open(t, [input, ...args]), "#overruns .link");
  assert.deepEqual(await starts(), ["0", "20.0 µs"]);
  assert.deepEqual(await starts("--depth", "1"), ["0"]);
});

test("a file of totals shows the stretch around an incident, and hatches the rest", async (t) => {
  const page = await open(t, [radarStretch]);
  const heading = await pixels(page, FLOWS - 1);
  const isHatched = (from, to) =>
    new Set(heading.slice(from * heading.length, to * heading.length)).size > 1;
  assert.deepEqual([isHatched(0.2, 0.6), isHatched(0.75, 1)], [true, false]);
  assert.ok(await page.isVisible("text=2 of its 10 calls in turn"), "an open call has no length");

  await page.click("#overruns .link");
  assert.match(await status(page, "#timeline"), /^dwell \(number 6\) \[late\]: 12.5 ms/);
  assert.deepEqual(await texts(page, "#timeline .verdict"), await names(page, "#overruns"));
  const [start] = (await inAddress(page, "time")).split("_");
  assert.ok(start > 40e6 && start <= 52e6, start);
});

test("the causes are those of the terminal", async (t) => {
  const page = await open(t, [radarTotals]);
  const [line] = run("fmt-profile", [radarTotals, "--view", "causes"]).split("\n").slice(1);
  const [calls, share, cause] = line.trim().split(/ {2,}/);
  assert.deepEqual(await texts(page, "#causes td"), [cause, calls, share]);
});

test("an excerpt's gauge begins with the value that was in force", async (t) => {
  const page = await open(t, [radar, "--from", "76ms", "--to", "86ms"]);
  await page.focus("#timeline .box");
  await press(page, ...Array(12).fill("ArrowDown"), "ArrowLeft");
  assert.equal(await status(page, "#timeline"), "queue: 3, from 76.0 ms to 83.0 ms");
});

for (const colorScheme of ["light", "dark"]) {
  test(`a late call stands out from the page, also when it is picked: ${colorScheme}`, async (t) => {
    const page = await open(t, [radar], { colorScheme });
    await pointAt(page, FLOWS, 65);
    assert.equal(stretches(await pixels(page, FLOWS, 17), RED), 1);
    const luminance = (colour) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
        return sum + weight * ((colour.match(/\d+/g)[at] / 255 + 0.055) / 1.055) ** 2.4;
      }, 0.05);
    const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const ratio = luminance(RED) / luminance(paper);
    assert.ok(Math.max(ratio, 1 / ratio) > 3, `${ratio}`);
  });
}

test("waits have no frame, and are named below the flame graph", async (t) => {
  const page = await open(t, [radarTotals]);
  assert.deepEqual(
    (await texts(page, "#flame .box button")).filter((it) => /idle|queued/.test(it)),
    [],
  );
  assert.ok(await page.isVisible("text=no width: 80.0 ms in idle, 10.0 ms in dwell:(queued)."));
});
