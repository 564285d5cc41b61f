import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { browser, folder, run, trace } from "./support.js";

/** Opens a file in speedscope's table. The test fails if speedscope has to repair the nesting. */
async function sandwich(test, name) {
  const page = await browser.newPage();
  const complaints = [];
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on("console", (line) => line.text().includes("Tried to") && complaints.push(line.text()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
  await page.setInputFiles("input[type=file]", path.join(folder, name));
  await page.click("text=Sandwich");
  return page;
}

test("speedscope opens the recorder's Chrome trace", async (test) => {
  const settings = { SIGPROF_MODE: "trace", SIGPROF_OUTPUT: "trace.json", RAYON_NUM_THREADS: "1" };
  run("examples/pulse_compression", [], settings);
  const page = await sandwich(test, "trace.json");
  await page.waitForSelector("td:has-text('pulse compression')");
});

test("speedscope shows a converted trace with the times that it had", async (test) => {
  const input = trace("awkward.json", [
    // In doubles, the child ends after its parent.
    ["parent", 0, 300.7],
    ["child", 100.4, 200.3],
    ["outer", 400, 50],
    ["inner", 400, 50],
    ["empty", 450, 0],
    ["header", 450, 30],
    ["overlap", 460, 90],
  ]);
  run("fmt-profile", [input, "--format", "chrome", "-o", "converted.json"]);
  const page = await sandwich(test, "converted.json");
  const expected = {
    parent: [300.7, 100.4],
    child: [200.3, 200.3],
    outer: [50, 0],
    inner: [50, 50],
    header: [30, 30],
  };
  for (const [name, totalAndSelf] of Object.entries(expected)) {
    const row = page.locator(`tr:has(td:has-text('${name} {}'))`);
    await row.waitFor();
    const cells = await row.locator("td").allTextContents();
    assert.deepEqual(cells.slice(0, 2).map(parseFloat), totalAndSelf, name);
  }
});
