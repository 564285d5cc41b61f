// Checks the page against axe-core's rules, which include the contrast of text.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import axe from "axe-core";
import { frame, radar } from "./inputs.js";
import { file, fixture, open, pixels, texts } from "./support.js";

// A sum has a table of threads only if all of its runs do.
const sampled = file(
  "sampled.txt",
  readFileSync(fixture("format1-samples.txt"), "utf8").replace(
    "# end",
    "# thread_time: rx : 1 : 1000000000 : 900000000 : 0 : 0\n# end",
  ),
);

const violations = async (page) => {
  await page.evaluate(axe.source);
  const results = await page.evaluate(() => window.axe.run());
  assert.ok(results.passes.some(({ id }) => id === "color-contrast"));
  return results.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
};

for (const [colorScheme, width] of [
  ["light", 1200],
  ["dark", 1200],
  ["dark", 400],
]) {
  test(`every section passes axe-core during a search: ${colorScheme}, ${width} px`, async (t) => {
    const args = ["--baseline", frame, radar, sampled, "--machine", fixture("machine1.json")];
    const page = await open(t, args, { colorScheme, viewport: { width, height: 900 } });
    assert.deepEqual(await texts(page, "section[hidden] h2"), []);
    assert.deepEqual(await violations(page), []);
    await page.fill("#search", "dwell");
    assert.deepEqual(await violations(page), []);
  });
}

test("in the dark, the timeline's dimmed labels are much lighter than their bars", async (t) => {
  const page = await open(t, [frame], { colorScheme: "dark" });
  await page.fill("#search", "fft");
  const reds = (await pixels(page, 1)).map((pixel) => parseInt(pixel));
  assert.ok(Math.max(...reds.slice(0, 40)) - reds[200] > 80);
});
