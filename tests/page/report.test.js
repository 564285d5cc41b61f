import assert from "node:assert/strict";
import { test } from "node:test";
import { FRAME, frame } from "./inputs.js";
import { figures, fixture, names, open, painted, press, status, texts, trace } from "./support.js";

const ALL = ["frame", "range", "fft", "detect", "(unexplained)", "log"];

test("the tree has the figures of the terminal's report", async (t) => {
  const page = await open(t, [frame]);
  assert.deepEqual(await names(page), ALL);
  const row = async (number) =>
    (await texts(page, `#tree tbody tr:nth-child(${number}) td`)).join();
  assert.equal((await texts(page, "#tree th")).join(), "scope,total,self,calls,mean,longest,share");
  assert.equal(await row(4), "detect,300 µs,300 µs,2,150 µs,200 µs,24.0%");
  assert.equal(await row(5), "(unexplained),100 µs,,,,,8.0%");
});

test("the tree folds and unfolds by keyboard and by click", async (t) => {
  const page = await open(t, [frame]);
  await page.focus("#tree tbody tr");
  await press(page, "ArrowDown", "ArrowLeft");
  assert.deepEqual(await names(page), ["frame", "range", "detect", "(unexplained)", "log"]);
  await press(page, "ArrowLeft", "ArrowLeft");
  assert.deepEqual(await names(page), ["frame", "log"]);
  await press(page, "ArrowRight");
  await page.click("#tree td:has-text('range')");
  assert.deepEqual(await names(page), ALL);
});

test("a heading sorts each level, with empty cells last", async (t) => {
  const page = await open(t, [frame]);
  await page.focus("#tree th button:text('self')");
  await press(page, "Enter");
  assert.deepEqual(await names(page), ["log", "frame", "detect", "range", "fft", "(unexplained)"]);
  await press(page, "Enter");
  assert.deepEqual(await names(page), ALL.toSpliced(5, 1).concat("log"));
});

test("a search keeps the matches and the rows around them, and dims other frames", async (t) => {
  const page = await open(t, [frame]);
  await press(page, "/", "F", "f");
  assert.deepEqual(await names(page), ["frame", "range", "fft"]);
  assert.deepEqual(await texts(page, "#flame .box button:not(.unmatched)"), ["fft"]);
  await press(page, "x");
  assert.ok(await page.isVisible("text=No row to show"));
});

test("the flame graph marks unexplained time, and zooms by keyboard", async (t) => {
  const page = await open(t, [frame]);
  const share = async (name) => {
    const width = async (text) =>
      (await page.locator(`#flame :text-is("${text}")`).boundingBox()).width;
    return Math.round((100 * (await width(name))) / (await width("all")));
  };
  assert.deepEqual(await texts(page, "#flame .unexplained"), ["(unexplained)"]);
  assert.deepEqual([await share("frame"), await share("detect")], [80, 24]);
  await page.focus("#flame .box button");
  await press(page, "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
  assert.equal(await status(page, "#flame"), "detect: 300 µs, 24.0%");
  assert.deepEqual(await texts(page, "#flame .box button"), ["all", "frame", "detect"]);
  assert.equal(await share("detect"), 100);
  await press(page, "Escape");
  assert.equal(await share("detect"), 24);
});

test("the timeline has each thread's calls, by keyboard and by pointer", async (t) => {
  const page = await open(t, [frame]);
  await page.focus("#timeline .box");
  await press(page, "ArrowDown", "ArrowDown");
  assert.match(await status(page, "#timeline"), /^range \(beam 3\): 600 µs, at 0 on /);
  await press(page, "ArrowRight", "ArrowRight", "Enter");
  await page.hover("canvas", { position: { x: 200, y: 70 } });
  assert.match(await status(page, "#timeline"), /^detect: 200 µs, at 700 µs/);
  await press(page, "Escape");
  await page.hover("canvas", { position: { x: 200, y: 130 } });
  assert.match(await status(page, "#timeline"), /^log: 250 µs, at 100 µs/);
});

test("a million calls take no more painting than the timeline has pixels", async (t) => {
  const spans = Array.from({ length: 1e6 }, (_, call) => [`pulse ${call % 7}`, 2 * call, 1]);
  const page = await open(t, [trace("million.json", spans)]);
  assert.equal(await status(page, "#timeline"), "1,000,000 calls in 2.00 s");
  await painted(page);
  await page.evaluate(() => {
    const { fillRect } = CanvasRenderingContext2D.prototype;
    window.rectangles = 0;
    CanvasRenderingContext2D.prototype.fillRect = function (...place) {
      window.rectangles++;
      fillRect.apply(this, place);
    };
  });
  await page.press("#timeline .box", "+");
  await painted(page);
  const rectangles = await page.evaluate(() => window.rectangles);
  assert.ok(rectangles > 1000 && rectangles < 2400, `${rectangles}`);
});

test("a profile of many rows is shown a batch at a time, and all can be found", async (t) => {
  const spans = Array.from({ length: 2000 }, (_, call) => [`target ${call}`, call, 1]);
  const page = await open(t, [trace("wide.json", spans)]);
  assert.equal((await names(page)).length, 500);
  await page.click("text=Show more (1,500 left)");
  assert.equal((await names(page)).length, 1000);
  await page.fill("#search", "target 999");
  assert.deepEqual(await names(page), ["target 999"]);
});

test("sections appear only where there is data for them", async (t) => {
  const sections = (page) => texts(page, "section:not([hidden]) h2");
  const totals = fixture("format1-accumulate.txt");
  assert.deepEqual(await sections(await open(t, [totals])), ["Flame graph", "Tree"]);
  const page = await open(t, [totals, "--machine", fixture("machine1.json")]);
  assert.deepEqual(await sections(page), ["Flame graph", "Tree", "Roofline"]);
  await page.focus("#roofline circle");
  await press(page, "ArrowRight");
  assert.match(await status(page, "#roofline"), /^vmul C,C 480: 50.0 µs at 0.12 GFLOP\/s, /);
});

test("a comparison marks the row that explains it", async (t) => {
  const faster = trace("old.json", FRAME.with(2, ["fft", 0, 300]).with(1, ["range", 0, 300]));
  const page = await open(t, ["--baseline", faster, frame]);
  assert.deepEqual(await texts(page, "#comparison .slower.cause td:first-child"), ["fft"]);
  const cells = await figures(page, "fft", "#comparison");
  assert.deepEqual(
    ["baseline", "total", "change", "self change", "verdict"].map((heading) => cells[heading]),
    ["300 µs", "600 µs", "+100.0%", "+300 µs", "slower"],
  );
  assert.ok(await page.isVisible("text=noise is unknown"));
});

test("Tab reaches every section in a few steps", async (t) => {
  const page = await open(t, [fixture("format1-trace.txt"), "--machine", fixture("machine1.json")]);
  const visited = new Set();
  for (let step = 0; step < 20; step++) {
    await press(page, "Tab");
    visited.add(await page.evaluate(() => document.activeElement.closest("section")?.id));
  }
  assert.deepEqual([...visited].filter(Boolean), ["flame", "tree", "timeline", "roofline"]);
});

test("the page follows the system's light or dark, and the button turns it over", async (t) => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(t, [frame], { colorScheme });
    const areLight = async () => {
      await painted(page);
      return page.evaluate(() => [
        getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)",
        document.querySelector("canvas").getContext("2d").getImageData(80, 1, 1, 1).data[0] > 128,
      ]);
    };
    assert.deepEqual(await areLight(), Array(2).fill(colorScheme === "light"));
    await page.click("#theme");
    assert.deepEqual(await areLight(), Array(2).fill(colorScheme === "dark"));
  }
});

const MARKUP = [
  "</script><script>alert(1)</script>",
  "<!--<script>",
  '"><img src=x onerror=alert(2)>',
  "]]> &amp; <!-- data and script -->",
  "${alert(3)} `'\\",
];
const markup = trace(
  "<b>&amp;.json",
  MARKUP.map((name, at) => [name, at, 100 - 2 * at, { args: { detail: name } }]),
);

test("names that look like markup stay text in the page", async (t) => {
  const page = await open(t, ["--baseline", frame, markup]);
  assert.deepEqual((await names(page)).slice(0, MARKUP.length), MARKUP);
  assert.deepEqual(await texts(page, "#flame .box button:not([class*=e])"), MARKUP);
  assert.equal(await page.title(), markup);
  await page.press("#timeline .box", "ArrowDown");
  assert.ok((await status(page, "#timeline")).startsWith(`${MARKUP[0]}: `));
  assert.equal(await page.locator("img, b").count(), 0);
});

test("names that look like markup stay text in the SVG", async (t) => {
  const page = await open(t, [markup], { output: "flame.svg" });
  assert.deepEqual(await texts(page, ".frame:not(.unexplained) text"), MARKUP);
});
