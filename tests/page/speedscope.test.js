import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { browser, folder, run } from "./support.js";

test("speedscope opens the recorder's Chrome trace", async () => {
  run("examples/pulse_compression", [], { SIGPROF_OUTPUT: "trace.json", RAYON_NUM_THREADS: "1" });
  const page = await browser.newPage();
  const complaints = [];
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on("console", (line) => line.text().includes("Tried to") && complaints.push(line.text()));
  await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
  await page.setInputFiles("input[type=file]", path.join(folder, "trace.json"));
  await page.click("text=Sandwich");
  await page.waitForSelector("td:has-text('pulse compression')");
  assert.deepEqual(complaints, []);
});
