import assert from "node:assert/strict";
import { test } from "node:test";
import { frame, radar, radarTotals, threaded, totals } from "./inputs.js";
import { fixture, isInSight, names, open, painted, press, texts, trace } from "./support.js";

test("a column of times sorts by value, whether or not a row ran on several threads", async (t) => {
  const rows = [
    ["shared", 100, 0, 1],
    ["shared:task", 100, 200, 2],
    ["alone", 300, 300, 1],
    ["short", 50, 50, 1],
  ];
  const page = await open(t, [totals("busy.txt", rows), "--depth", "1"]);
  for (let click = 0; click < 2; click++) await page.click("#tree th:has-text('busy')");
  assert.deepEqual(await texts(page, "#tree [data-heading=busy]"), ["50.0 ms", "200 ms", "300 ms"]);
});

test("a comparison sorts its calls by their number", async (t) => {
  const side = (name, calls) =>
    totals(
      name,
      calls.map((count, at) => [`row ${at}`, 90 - at, 90 - at, count]),
    );
  const page = await open(t, [
    "--baseline",
    side("before.txt", [300, 1340, 7]),
    side("after.txt", [300, 1340, 500]),
  ]);
  await page.click("#comparison th:has-text('calls')");
  assert.deepEqual(await names(page, "#comparison"), ["row 1", "row 2", "row 0"]);
});

test("no column is cut off at any width, and a wide window has a line for each row", async (t) => {
  const page = await open(t, [
    "--baseline",
    threaded,
    radar,
    "--machine",
    fixture("machine1.json"),
  ]);
  const layouts = new Set();
  for (const width of [400, 768, 1280, 1900]) {
    await page.setViewportSize({ width, height: 900 });
    // The browser tells of a new size after one frame, and the page follows in the next.
    for (let frames = 0; frames < 3; frames++) await painted(page);
    const cut = await page.$$eval("td", (cells) =>
      cells
        .filter((it) => it.getBoundingClientRect().right > innerWidth - 15)
        .map((it) => it.dataset.heading),
    );
    assert.deepEqual(cut, [], `${width} px`);
    layouts.add(await page.getAttribute("#tree .box", "data-layout"));
  }
  assert.deepEqual([[...layouts][0], [...layouts].at(-1)], ["wrapped", "line"]);
});

for (const width of [1200, 400]) {
  test(`picking a row brings its charts into a short window, ${width} px wide`, async (t) => {
    const page = await open(t, [radarTotals], { viewport: { width, height: 600 } });
    const row = page.locator("#tree tbody tr:has-text('back')");
    await row.evaluate((it) => it.scrollIntoView({ block: "end" }));
    assert.ok(!(await isInSight(page, "#row figure")));
    await row.locator("td").nth(2).click();
    for (const next of ["back", "front"]) {
      assert.equal(await page.textContent("#row h3"), next);
      assert.ok(await isInSight(page, "#row figure"));
      assert.ok(await isInSight(page, "#tree [aria-selected]"));
      await press(page, "ArrowDown");
    }
  });
}

test("a detail that is too long for its cell is shown whole once it is picked", async (t) => {
  const detail = "std::vector<".repeat(40);
  const page = await open(t, [
    trace("template.json", [["Parse", 0, 9, { args: { detail } }]]),
    "--by",
    "detail",
  ]);
  const isCut = () => page.$eval("#details td", (cell) => cell.scrollWidth > cell.clientWidth);
  assert.ok(await isCut());
  await page.click("#details [data-heading=calls]");
  assert.ok(!(await isCut()));
});

test("each table with bold rows says what they are", async (t) => {
  const page = await open(t, ["--baseline", threaded, frame]);
  for (const section of ["#tree", "#comparison"]) {
    assert.ok((await page.locator(`${section} tr:is(.hot, .cause)`).count()) > 0);
    assert.match(await page.textContent(`${section} > .hint`), /A bold row/);
  }
});
