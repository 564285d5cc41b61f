import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { frame, threaded, totals } from "./inputs.js";
import { figures, file, fixture, open, run, status, texts, trace } from "./support.js";

const machine = ["--machine", fixture("machine1.json")];

const boxes = (page, selector) =>
  page.$$eval(selector, (all) => all.map((it) => it.getBoundingClientRect().toJSON()));

const levelWidth = async (page, level) =>
  (await boxes(page, `#flame button[style*="--level: ${level};"]`)).reduce(
    (sum, { width }) => sum + width,
    0,
  );

const words = (text) =>
  text
    .replace(/[│├└─]/g, "")
    .match(/\S+/g)
    .join(" ");

/** The words of each row of a table, in the order that the terminal has them. */
async function wordsOfRows(page, section) {
  const rows = await page.$$eval(`${section} tr`, (all) =>
    all.map(({ cells: [name, ...rest] }) => [...rest, name].map((it) => it.textContent).join(" ")),
  );
  return rows.map(words);
}

test("the page has every cell and note of the terminal's tree", async (t) => {
  const page = await open(t, [threaded]);
  const [table, notes] = run("fmt-profile", [threaded]).trim().split("\n\n");
  assert.deepEqual(await wordsOfRows(page, "#tree"), table.split("\n").map(words));
  for (const note of notes.split("\n")) assert.ok((await texts(page, "#tree p")).includes(note));
});

test("a file that was cut short is warned of at the top", async (t) => {
  const whole = readFileSync(fixture("format1-trace.txt"), "utf8");
  const page = await open(t, [file("cut.txt", whole.slice(0, whole.indexOf("7 : frame")))]);
  assert.match(await page.locator("#warnings").innerText(), /^Warning: cut.txt.*cut short/m);
});

test("a frame of a threaded run says busy, and has the tree's figures", async (t) => {
  const page = await open(t, [threaded]);
  await page.hover("#flame button:has-text('range')");
  assert.match(await status(page, "#flame"), /: 800 ms busy, 70.2% of busy time$/);
  assert.match(await page.textContent("#flame .figures"), /^wall 400 ms .* calls 4 .* share 70.2%/);
});

test("the rows that a filter leaves out fill the rest of their parent", async (t) => {
  const page = await open(t, [threaded, "--filter", "Fftm"]);
  assert.ok((await texts(page, "#flame .box button")).includes("(2 more)"));
  assert.ok(Math.abs((await levelWidth(page, 3)) - (await levelWidth(page, 0))) < 1);
});

test("3,000 small children are one frame, and zooming reaches each of them", async (t) => {
  const children = Array.from({ length: 3000 }, (_, at) => [`target ${at}`, 3 * at, 3]);
  const spans = [["scan", 0, 10_000], ["plan", 9000, 1000], ...children];
  const page = await open(t, [trace("small.json", spans)]);
  assert.deepEqual(await texts(page, "#flame .box button"), [
    "all",
    "scan",
    "plan",
    "(3,000 small)",
  ]);
  assert.ok(Math.abs((await levelWidth(page, 2)) - (await levelWidth(page, 0))) < 1);
  await page.click("#flame button:text('(3,000 small)')");
  await page.locator("#flame button:text('(150 small)')").last().click();
  assert.equal(await page.locator("#flame button:has-text('target')").count(), 150);
});

test("--min-percent keeps the short calls of large rows on the timeline", async (t) => {
  const pulses = Array.from({ length: 100 }, (_, at) => ["pulse", 10 * at, 9]);
  const page = await open(t, [trace("short.json", [...pulses, ["log", 9, 1]]), "--min-percent=10"]);
  assert.equal(await status(page, "#timeline"), "100 calls in 999 µs");
  assert.ok(await page.isVisible("text=are left out here too: 1."));
});

test("the roofline has rows below --depth, and counts those that a filter leaves out", async (t) => {
  const page = await open(t, [threaded, ...machine, "--depth", "2"]);
  assert.equal(await page.locator("#roofline circle").count(), 4);
  const filtered = await open(t, [threaded, ...machine, "--filter", "copy"]);
  assert.ok(await filtered.isVisible("text=have no dot: 4."));
});

/** `store` counts only bytes, at 2% of the memory's rate, and `solve` only operations. */
const counted = totals("counted.txt", [
  ["regrid", 400, 400, 1, 8e8, 1e8],
  ["store", 100, 100, 1, 0, 2e7],
  ["solve", 100, 100, 1, 5e8, 0],
]);

test("the roofline points at the row that is furthest from its limit, and at that limit", async (t) => {
  const page = await open(t, [counted, ...machine]);
  assert.equal(await page.locator("#roofline circle").count(), 3);
  assert.equal((await figures(page, "store"))["of bound"], "2.0%");
  assert.match(await status(page, "#roofline"), /^store: 100 ms at 0.20 GB\/s, 2.0% of its memory/);
  const stemEndsOn = (y2) =>
    page.locator(`#roofline .roof.pointed[y2^="${Math.floor(y2)}"]`).count();
  for (const dot of await page.locator("#roofline circle").all()) {
    await dot.focus();
    assert.ok((await stemEndsOn(await page.getAttribute("#roofline .stem.pointed", "y2"))) > 0);
  }
});

for (const width of [1200, 400]) {
  test(`no dot or text on the roofline covers another at ${width} px`, async (t) => {
    const page = await open(t, [threaded, counted, ...machine], {
      viewport: { width, height: 900 },
    });
    assert.equal(await page.locator("#roofline .limit").count(), 8);
    // Firefox counts the halo of a text as part of it.
    await page.addStyleTag({ content: "#roofline text { stroke: none }" });
    const all = await boxes(page, "#roofline :is(circle, text)");
    const overlap = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    assert.deepEqual(
      all.filter((a) => all.some((b) => a !== b && overlap(a, b))),
      [],
    );
  });
}

test("no two names on the roofline are alike", async (t) => {
  const page = await open(t, [threaded, ...machine]);
  const expected = ["Fftm col 512", "azimuth:Fftm row 512", "range:Fftm row 512", "vmul C,C 480"];
  assert.deepEqual((await texts(page, "#roofline .name")).sort(), expected);
});

test("a zoomed scope says how much of it is unexplained, and its frames their share of it", async (t) => {
  const page = await open(t, [frame]);
  await page.click("#flame button:text('frame')");
  assert.equal(
    await page.textContent("#flame .zoomed p"),
    "Zoomed to frame. 10.0% of it is unexplained.",
  );
  await page.hover("#flame button:text('detect')");
  assert.equal(await status(page, "#flame"), "detect: 300 µs, 24.0%, 30.0% of frame");
});

test("at 400 px a name stands beside its time, nothing is cut, and text keeps its size", async (t) => {
  const page = await open(t, [threaded, ...machine], { viewport: { width: 400, height: 800 } });
  const [name, time] = await boxes(page, "#tree tbody tr:first-child td");
  assert.ok(name.top === time.top && name.width > 200);
  assert.ok((await boxes(page, "#tree td")).every(({ right }) => right <= 400));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 400));
  assert.ok(
    (await boxes(page, "#roofline text")).every((it) => Math.max(it.width, it.height) > 11),
  );
  assert.ok((await boxes(page, "#roofline .name")).every(({ height }) => height > 11));
});

test("sampled functions have frames inside their scope, and the terminal's table", async (t) => {
  const input = fixture("format1-samples.txt");
  const page = await open(t, [input]);
  const [[unexplained], [agc]] = [
    await boxes(page, "#flame [title^='(unexplained)']"),
    await boxes(page, "#flame .sampled[title^='rx::agc']"),
  ];
  assert.ok(
    agc.top > unexplained.top && Math.abs(agc.width / unexplained.width - 440 / 700) < 0.01,
  );
  assert.ok(await page.isVisible("text=Frames in italics are functions"));

  const lines = run("fmt-profile", [input, "--view", "functions"]).split("\n\n")[0].split("\n");
  assert.deepEqual(await wordsOfRows(page, "#functions"), lines.map(words));
  await page.fill("#search", "vdso");
  assert.equal(await page.textContent("#matches [role=status]"), "1 row");
});
