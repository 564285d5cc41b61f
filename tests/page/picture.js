// Makes docs/report.png, from a trace of the pulse-Doppler example in which some intervals are late.

import path from "node:path";
import { test } from "node:test";
import { open, painted, run } from "./support.js";

test("the README's picture", async (t) => {
  const recording = { SIGPROF_MODE: "trace", SIGPROF_OUTPUT: "trace.txt" };
  run("examples/pulse_doppler", ["--intervals", "20", "--stall", "sleep"], recording);
  const viewport = { width: 1280, height: 800 };
  const page = await open(t, ["trace.txt", "--depth", "3", "--min-percent", "3"], { viewport });
  await page.locator("#overruns .link").first().click();
  await page.evaluate(() => scrollTo(0, 0));
  await painted(page);
  const { y, height } = await page.locator("#timeline .verdict").boundingBox();
  await page.screenshot({
    path: path.join(import.meta.dirname, "../../docs/report.png"),
    fullPage: true,
    clip: { x: 0, y: 0, width: viewport.width, height: y + height + 3 },
  });
});
