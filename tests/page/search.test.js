import assert from "node:assert/strict";
import { test } from "node:test";
import { FRAME, frame, threaded } from "./inputs.js";
import { figures, names, open, pixels, press, status, stretches, texts, trace } from "./support.js";

const ACCENT = "11,92,196,255";

test("ten rare calls among 50,000 each get a mark, and Enter steps through them", async (t) => {
  const name = (call) => (call % 5000 === 2501 ? "resync" : "pulse");
  const spans = Array.from({ length: 50_000 }, (_, call) => [name(call), 2 * call, 1]);
  const page = await open(t, [trace("rare.json", spans)]);
  await page.fill("#search", "resync");
  assert.equal(stretches(await pixels(page, 1), ACCENT), 10);
  await press(page, "Enter", "Enter");
  assert.equal(await page.textContent("#matches [role=status]"), "2 of 10 calls");
  assert.match(await status(page, "#timeline"), /^resync: 1.00 µs, at 15.002 ms/);
  await press(page, "Shift+Enter", "Shift+Enter");
  assert.match(await status(page, "#timeline"), /^resync: 1.00 µs, at 95.002 ms/);
});

test("without a trace, the search steps through rows", async (t) => {
  const page = await open(t, [threaded]);
  await page.fill("#search", "fftm");
  await page.click("text=Next");
  assert.equal(await page.textContent("#matches [role=status]"), "1 of 3 rows");
  assert.match(await page.textContent("#tree [aria-selected]"), /^Fftm {2}col 512/);
});

test("a row is found by its path, or by its text however it was copied", async (t) => {
  const page = await open(t, [threaded]);
  for (const text of [
    "vmmul:vmul",
    "vmul  C,C 480",
    "│  └─ vmul  C,C 480",
    " vmul \t300 ms\t8",
    "300 ms  8  46.9%  │  └─ vmul  C,C 480",
  ]) {
    await page.fill("#search", text);
    assert.equal((await names(page)).at(-1), "vmul  C,C 480", text);
    assert.equal((await names(page)).length, 4, text);
  }
});

test("a row that was found can be unfolded", async (t) => {
  const page = await open(t, [frame]);
  await page.fill("#search", "range ");
  assert.deepEqual(await names(page), ["frame", "range"]);
  await page.click("#tree td:has-text('range')");
  assert.deepEqual(await names(page), ["frame", "range", "fft"]);
});

const source = (detail, start, duration) => ["Source", start, duration, { args: { detail } }];
const units = [
  trace("a.json", [source("vector", 0, 500), source("vector", 10, 50), source("map", 600, 100)]),
  trace("b.json", [source("vector", 0, 300), ["Parse", 400, 9, { args: { detail: "std::map" } }]]),
];

test("a search finds details, and sums each over all files", async (t) => {
  const page = await open(t, units);
  await page.fill("#search", "std::");
  assert.deepEqual(await names(page), ["Parse"]);
  await page.fill("#search", "Source vector");
  assert.deepEqual(await names(page, "#details"), ["Source  vector"]);
  const expected = { total: "800 µs", calls: "3", longest: "500 µs" };
  assert.deepEqual(await figures(page, "Source  vector", "#details"), expected);
  await page.click("#details .link");
  assert.match(await status(page, "#timeline"), /^Source \(vector\): 500 µs, at 0 on a.json/);
});

test("--by detail opens the totals by detail, or says that there are none", async (t) => {
  const page = await open(t, [...units, "--by", "detail"]);
  const expected = ["Source  vector", "Source  map", "Parse  std::map"];
  assert.deepEqual(await names(page, "#details"), expected);
  const other = await open(t, [threaded, "--by", "detail"]);
  assert.match((await texts(other, "#warnings li"))[0], /--by has no effect/);
});

const tally = (page) => page.textContent("#matches [role=status]");

test("a row that only the baseline has is counted, and Next goes to it", async (t) => {
  const old = trace("with-window.json", [...FRAME, ["window", 900, 50]]);
  const page = await open(t, ["--baseline", old, frame]);
  await page.fill("#search", "window");
  assert.equal(await tally(page), "1 row");
  await page.click("text=Next");
  assert.deepEqual(await texts(page, "#comparison [aria-selected] td:first-child"), ["window"]);
});

test("a number is found only whole, unless it is part of a word", async (t) => {
  const spans = [3, 13, 35].map((at) => ["dwell", at, 1, { args: { detail: `beam ${at}` } }]);
  const page = await open(t, [trace("numbers.json", [...spans, ["fft1024", 50, 1]])]);
  for (const query of ["beam 3", "dwell (beam 3)", "3", "fft10"]) {
    await page.fill("#search", query);
    assert.equal(await tally(page), "1 call", query);
  }
});

test("Next follows the order of the rows after a sort, and unfolds what hides one", async (t) => {
  const page = await open(t, [threaded]);
  await page.fill("#search", "fftm");
  await page.click("#tree th:has-text('scope')");
  await page.focus("#tree tbody tr:has-text('azimuth')");
  await press(page, "ArrowLeft");
  await page.click("text=Next");
  assert.match(await page.textContent("#tree [aria-selected]"), /^Fftm {2}row 512/);
  assert.match((await names(page))[1], /^azimuth/);
  assert.equal(await tally(page), "1 of 3 rows");
});

test("a zoomed flame graph says that there are matches outside it", async (t) => {
  const page = await open(t, [threaded]);
  await page.click("#flame button:has-text('azimuth')");
  await page.fill("#search", "fftm");
  assert.match(await page.textContent("#flame .zoomed"), /The search finds 2 frames outside it/);
  await page.click("text=Zoom out to all");
  assert.equal(await page.locator("#flame .box button:not(.unmatched)").count(), 3);
  assert.ok(await page.isHidden("#flame .zoomed"));
});
