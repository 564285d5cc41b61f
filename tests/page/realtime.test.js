import assert from "node:assert/strict";
import { test } from "node:test";
import { radar, radarTotals } from "./inputs.js";
import { figures, names, open, pixels, press, run, status, stretches, texts } from "./support.js";

// The tracks of the radar's timeline. Each thread has a heading first.
const [FLOWS, BACK_END_CALLS, POOL, QUEUE] = [1, 8, 10, 12];
const [RED, BLUE] = ["179,38,30,255", "11,92,196,255"];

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
  const notes = await texts(page, "#overruns p:visible");
  assert.deepEqual(notes, ["dwell overran its budget in 1 of 10 calls."]);
  assert.equal((await figures(page, "front end", "#threads")).utilisation, "20.0%");
  assert.equal((await figures(page, "queue", "#gauges")).most, "3");

  assert.equal(await page.textContent("#row h3"), "dwell");
  const [usual, slow, overruns] = await texts(page, "#row rect title");
  assert.match(usual, /^9 calls from 5\.\d+ ms to 6\.\d+ ms$/);
  assert.match(slow, /^1 call from 12\.\d ms to 12\.\d ms$/);
  assert.equal(overruns, "12.5 ms, at 60.0 ms");
  assert.deepEqual(await texts(page, "#row .late title"), [slow, overruns]);
});

test("each frame's time stands against its budget, and a late one leads to its call", async (t) => {
  const page = await open(t, [radar]);
  const chart = page.locator("#row figure").last();
  assert.match(await chart.textContent(), /up to 12.5 ms against a budget of 8.00 ms/);
  assert.equal(await chart.locator("rect").count(), 10);
  const late = "dwell (number 6): 12.5 ms of a budget of 8.00 ms, at 60.0 ms on flows";
  for (const link of [chart.locator(".late"), page.locator("#overruns .link")]) {
    await link.click();
    assert.equal(await status(page, "#timeline"), late);
    await press(page, "ArrowLeft");
  }
});

test("the timeline has flows, a pool's work and gauges, and underlines the late call", async (t) => {
  const page = await open(t, [radar]);
  assert.equal(await status(page, "#timeline"), "40 calls in 100 ms");
  assert.equal(stretches(await pixels(page, FLOWS, 17), RED), 1);
  assert.equal(await pointAt(page, POOL, 21), "front (part): 1.00 ms, at 20.5 ms on pool");
  assert.equal(await pointAt(page, QUEUE, 78), "queue: 3, set at 73.0 ms");
  assert.match(await pointAt(page, BACK_END_CALLS, 65), /^back: 9.50 ms/);
  assert.match(
    await pointAt(page, FLOWS + 1, 74),
    /^dwell \(number 7\)/,
    "it overlaps the one before",
  );
});

test("picking a flow outlines its stages on their threads", async (t) => {
  const page = await open(t, [radar]);
  await pointAt(page, FLOWS, 33);
  const outline = await pixels(page, BACK_END_CALLS - 1, 1);
  const covered = [outline.indexOf(BLUE), outline.lastIndexOf(BLUE)];
  assert.deepEqual(
    covered.map((x) => Math.round((100 * x) / outline.length)),
    [33, 36],
  );
});

test("waits have no frame, and are named below the flame graph", async (t) => {
  const page = await open(t, [radarTotals]);
  assert.deepEqual(
    (await texts(page, "#flame button")).filter((it) => /idle|queued/.test(it)),
    [],
  );
  assert.ok(await page.isVisible("text=no width: 80.0 ms in idle, 10.0 ms in dwell:(queued)."));
});
