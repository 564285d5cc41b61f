import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { frame } from "./inputs.js";
import {
  file,
  folder,
  followLink,
  inAddress,
  isFirefox,
  isInSight,
  names,
  open,
  press,
  status,
  texts,
  trace,
} from "./support.js";

const view = async (page) => ({
  search: await page.inputValue("#search"),
  rows: await names(page),
  frames: await texts(page, "#flame .box button"),
  call: await status(page, "#timeline"),
});

test("reload, a copied link, and leaving and coming Back keep the view", async (t) => {
  const page = await open(t, [frame]);
  await page.click("#flame button:text('range')");
  await page.click("#tree th:has-text('self')");
  await page.focus("#timeline .box");
  await press(page, "ArrowDown", "ArrowDown", "Enter");
  await page.fill("#search", "t");
  const expected = {
    search: "t",
    rows: ["frame", "detect", "range", "fft"],
    frames: ["all", "frame", "range", "fft"],
    call: (await view(page)).call,
  };
  assert.match(expected.call, /^range/);
  assert.deepEqual(await view(page), expected);

  const elsewhere = `${pathToFileURL(folder)}/${file("elsewhere.html", "<!doctype html>")}`;
  const ways = [
    () => page.reload(),
    () => page.goto(elsewhere).then(() => page.evaluate(() => setTimeout(() => history.back()))),
    () => followLink(page),
  ];
  for (const way of ways) {
    await way();
    await page.waitForSelector("#tree tbody tr");
    assert.deepEqual(await view(page), expected);
    await page.hover("canvas", { position: { x: 700, y: 70 } });
    assert.match(await status(page, "#timeline"), /^range/, "the timeline is still zoomed");
  }
});

test("Back undoes a zoom, and an address that makes no sense shows everything", async (t) => {
  const page = await open(t, [frame]);
  const whole = await view(page);
  const afterMove = (move) =>
    page.evaluate(`new Promise((done) => { onhashchange = () => done(); ${move}; })`);
  await page.click("#flame button:text('range')");
  await afterMove("history.back()");
  assert.deepEqual(await view(page), whole);
  await afterMove("location.hash = 'flame=99&time=x&call=7_-1&row=1e9&tree-sort=%'");
  assert.deepEqual(await view(page), whole);
});

test("Escape zooms out after a click elsewhere", async (t) => {
  const page = await open(t, [frame]);
  await page.click("#flame button:text('range')");
  await page.click("text=Zoom in");
  await page.click("h1");
  assert.ok(await inAddress(page, "time"));
  await press(page, "Escape");
  assert.ok((await texts(page, "#flame .box button")).includes("log"));
  assert.equal(await inAddress(page, "time"), null);
});

test("dragging pans, and neither it nor leaving changes the picked call", async (t) => {
  const page = await open(t, [frame]);
  await page.click("text=Zoom in");
  await page.click("canvas", { position: { x: 100, y: 70 } });
  const picked = await status(page, "#timeline");
  assert.match(picked, /^range/);
  const { x, y } = await page.locator("canvas").boundingBox();
  await page.mouse.move(x + 500, y + 50);
  assert.match(await status(page, "#timeline"), /^frame/);
  await page.mouse.move(x + 500, y - 30);
  assert.equal(await status(page, "#timeline"), picked);

  await page.mouse.move(x + 500, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + 300, y + 50, { steps: 3 });
  await page.mouse.up();
  await page.mouse.move(x + 300, y - 30);
  assert.equal(await status(page, "#timeline"), picked);
  assert.ok(parseFloat(await inAddress(page, "time")) > 300_000);
});

const skip = isFirefox && "Playwright's double click reaches Firefox as two single ones";
test("a double click selects a name, and folds nothing", { skip }, async (t) => {
  const page = await open(t, [frame]);
  const before = await names(page);
  await page.dblclick("#tree td > span:has-text('range')", { position: { x: 8, y: 8 } });
  assert.equal((await page.evaluate(() => `${getSelection()}`)).trim(), "range");
  assert.deepEqual(await names(page), before);
});

test("a row leads to its own longest call, and not to that of another with its name", async (t) => {
  const spans = [
    ["range", 0, 100],
    ["fft", 0, 10],
    ["fft", 20, 30],
    ["doppler", 100, 90],
    ["fft", 110, 70],
  ];
  const page = await open(t, [trace("twins.json", spans)]);
  const row = page.locator("#tree tbody tr:has-text('fft')");
  await row.first().locator(".link").click();
  assert.match(await status(page, "#timeline"), /^fft: 30.0 µs, at 20.0 µs/);
  await row.last().focus();
  await page.click("text=Go to the longest call, 70.0 µs");
  assert.match(await status(page, "#timeline"), /^fft: 70.0 µs, at 110 µs/);
  assert.equal(await inAddress(page, "time"), "103000_84000");
});

test("the timeline of an excerpt covers only what is kept", async (t) => {
  const spans = [
    ["main", 0, 9000],
    ["early", 0, 10],
    ["late", 8000, 100],
    ["last", 8500, 50],
  ];
  const input = trace("long.json", spans);
  for (const [options, summary] of [
    [["--from", "7.9ms", "--to", "8.2ms"], "2 calls in 300 µs"],
    [["--hide", "main", "--slowest", "1"], "1 call in 100 µs"],
  ]) {
    assert.equal(await status(await open(t, [input, ...options]), "#timeline"), summary);
  }
});

test("a link keeps folds, also those made in a search, and the totals by detail", async (t) => {
  const page = await open(t, [frame]);
  await page.focus("#tree tbody tr:has-text('range')");
  await press(page, "ArrowLeft");
  await page.click("#details summary");
  await followLink(page);
  assert.deepEqual(await names(page), ["frame", "range", "detect", "(unexplained)", "log"]);
  assert.ok(await page.isVisible("#details td:has-text('beam 3')"));

  await page.fill("#search", "range");
  await page.click("#tree td:has-text('range')");
  await followLink(page);
  assert.deepEqual(await names(page), ["frame", "range", "fft"]);
  await page.fill("#search", "rang");
  assert.deepEqual(await names(page), ["frame", "range"]);
});

test("a link opens on the row, the frame or the call that was picked last", async (t) => {
  const levels = Array.from({ length: 60 }, (_, at) => [`level ${at}`, at, 1000 - 2 * at]);
  const page = await open(t, [trace("deep.json", levels)], {
    viewport: { width: 900, height: 500 },
  });
  const [row, frame] = ["#tree tr:has-text('level 50')", "#flame button:text-is('level 28')"];
  for (const [picked, shown] of [
    [`${row} td:nth-child(2)`, [row, "#row h3"]],
    [frame, [frame]],
    [`${row} .link`, ["#timeline .status"]],
  ]) {
    await page.click(picked);
    await followLink(page);
    for (const selector of shown) assert.ok(await isInSight(page, selector), selector);
  }
});

test("times have as many digits as it takes to tell calls apart", async (t) => {
  const stages = [0, 1, 2].map((at) => [`stage ${at}`, 12_400_000 + 1500 * at, 1000]);
  const page = await open(t, [trace("late-start.json", [["start", 0, 10], ...stages])]);
  const starts = [];
  await page.click("#tree tr:has-text('stage 0') .link");
  for (const key of ["Enter", "ArrowRight", "ArrowRight"]) {
    await press(page, key);
    starts.push(/at (.*) on/.exec(await status(page, "#timeline"))[1]);
  }
  assert.deepEqual(starts, ["12.4 s", "12.4015 s", "12.403 s"]);
});
