// Makes reports with the release build of fmt-profile, and opens them in Chromium, or in Firefox
// if PAGE_BROWSER=firefox. PAGE_BINARIES names the folder of another build.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const root = path.join(import.meta.dirname, "../..");
export const release =
  process.env.PAGE_BINARIES ??
  path.resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "release");
export const fixture = (name) => path.join(root, "scripts/tests/fmt_profile/fixtures", name);
export const folder = mkdtempSync(path.join(tmpdir(), "sigprof-page-"));

const onPath = (...programs) =>
  process.env.PATH.split(path.delimiter)
    .flatMap((bin) => programs.map((program) => path.join(bin, program)))
    .find((candidate) => existsSync(candidate));

export const isFirefox = process.env.PAGE_BROWSER === "firefox";

// The channel drives an ordinary Firefox. Playwright 1.66 sends it a command that ESR 153 lacks.
export const browser = await (isFirefox
  ? firefox.launch({
      channel: "moz-firefox",
      // As in Chromium, Back loads the page again. The driver would not see a cached one return.
      firefoxUserPrefs: { "browser.sessionhistory.max_total_viewers": 0 },
      executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    })
  : chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium") }));

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function run(program, args, env = {}) {
  const options = { cwd: folder, encoding: "utf8", env: { ...process.env, ...env } };
  const outcome = spawnSync(path.join(release, program), args, options);
  assert.equal(outcome.status, 0, outcome.error ?? outcome.stderr);
  return outcome.stdout;
}

/** Writes a file, and returns its name. */
export function file(name, text) {
  writeFileSync(path.join(folder, name), text);
  return name;
}

/** Writes a trace of `[name, start, duration, more]` in µs, and returns its name. */
export function trace(name, spans) {
  const events = spans.map(([name, ts, dur, more]) => ({ ph: "X", name, ts, dur, ...more }));
  return file(name, JSON.stringify(events));
}

/** Opens the report of `args`. The test fails if it errs, opens a dialog or loads a URL. */
export async function open(test, args, { output = "report.html", ...options } = {}) {
  run("fmt-profile", [...args, "-o", output]);
  const url = pathToFileURL(path.join(folder, output)).href;
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  const isOwn = (it) =>
    [url, "data:,"].includes(it.split("#")[0]) || it.endsWith("/elsewhere.html");
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("console", (line) => line.type() === "error" && surprises.push(line.text()));
  page.on("request", (request) => isOwn(request.url()) || surprises.push(request.url()));
  page.on("dialog", (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
  test.after(async () => {
    await page.close();
    assert.deepEqual(surprises, []);
  });
  await page.goto(url);
  // Playwright cannot tell Firefox that the system is dark.
  if (isFirefox && options.colorScheme === "dark") await page.click("#theme");
  return page;
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export const texts = async (page, selector) =>
  (await page.locator(selector).allTextContents()).map((text) => text.trim());

export const names = (page, section = "#tree") => texts(page, `${section} td:first-child`);

export const status = (page, section) => page.textContent(`${section} .status`);

export const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** The cells of the row with this name, by heading. */
export const figures = (page, name, section = "#tree") =>
  page.evaluate(
    ([name, section]) => {
      const rows = [...document.querySelectorAll(`${section} tbody tr`)];
      const cells = [...rows.find((row) => row.cells[0].textContent.trim() === name).cells];
      return Object.fromEntries(cells.slice(1).map((it) => [it.dataset.heading, it.textContent]));
    },
    [name, section],
  );

/** The pixels across the middle of a track of the timeline, each as `r,g,b,a`. */
export async function pixels(page, track, down = 10) {
  await painted(page);
  return page.evaluate(
    (y) => {
      const canvas = document.querySelector("canvas");
      const { data } = canvas.getContext("2d").getImageData(0, y, canvas.width, 1);
      return Array.from({ length: canvas.width }, (_, x) => data.slice(4 * x, 4 * x + 4).join());
    },
    20 * (track + 1) + down,
  );
}

/** How many separate stretches of `row` have this colour. */
export const stretches = (row, colour) =>
  row.filter((pixel, x) => pixel === colour && row[x - 1] !== colour).length;

/** Whether all of the first element that matches is in the window, and nothing covers its middle. */
export const isInSight = (page, selector) =>
  page
    .locator(selector)
    .first()
    .evaluate((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
      const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 1;
      return isInside && element.contains(onTop);
    });

/** Opens the page's address afresh, as someone does who was sent it. */
export async function followLink(page) {
  const link = await page.evaluate(() => location.href);
  await page.goto(`${pathToFileURL(folder)}/${file("elsewhere.html", "<!doctype html>")}`);
  await page.goto(link);
  await painted(page);
}

/** A value that the address holds. */
export const inAddress = async (page, key) =>
  new URLSearchParams(await page.evaluate(() => location.hash.slice(1))).get(key);
