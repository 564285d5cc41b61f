// Makes reports with the release build of fmt-profile, and opens them in Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = path.join(import.meta.dirname, "../..");
export const release = path.resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "release");
export const fixture = (name) => path.join(root, "tests/fmt_profile/fixtures", name);
export const folder = mkdtempSync(path.join(tmpdir(), "sigprof-page-"));

const onPath = process.env.PATH.split(path.delimiter).map((bin) => path.join(bin, "chromium"));
export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find((file) => existsSync(file)),
});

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

/** Writes a trace of `[name, start, duration, more]` in µs, and returns its name. */
export function trace(name, spans) {
  const events = spans.map(([name, ts, dur, more]) => ({ ph: "X", name, ts, dur, ...more }));
  writeFileSync(path.join(folder, name), JSON.stringify(events));
  return name;
}

/** Opens the report of `args`. The test fails if it errs, opens a dialog or loads a URL. */
export async function open(test, args, { output = "report.html", ...options } = {}) {
  run("fmt-profile", [...args, "-o", output]);
  const url = pathToFileURL(path.join(folder, output)).href;
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("console", (line) => line.type() === "error" && surprises.push(line.text()));
  page.on("request", (request) => request.url() === url || surprises.push(request.url()));
  page.on("dialog", (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
  test.after(async () => {
    await page.close();
    assert.deepEqual(surprises, []);
  });
  await page.goto(url);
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
