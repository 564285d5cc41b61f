// How long the page takes to open and to repaint, with a thousand calls and with a million.

import { statSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { folder, open, painted, trace } from "./support.js";

for (const calls of [1e3, 1e6]) {
  test(`${calls} calls on four threads`, async (t) => {
    const spans = Array.from({ length: calls }, (_, call) => {
      const [pulse, depth] = [Math.floor(call / 4), call % 4];
      return [`stage ${depth}`, 10 * pulse + depth, 9 - 2 * depth, { tid: pulse % 4 }];
    });
    const page = await open(t, [trace("calls.json", spans)]);
    await painted(page);
    const [opening, ...repaints] = await page.evaluate(async () => {
      const times = [performance.now()];
      for (const key of "+".repeat(12) + "-".repeat(12)) {
        const start = performance.now();
        document
          .querySelector("#timeline .box")
          .dispatchEvent(new KeyboardEvent("keydown", { key }));
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        times.push(performance.now() - start);
      }
      return times.map(Math.round);
    });
    const megabytes = (statSync(path.join(folder, "report.html")).size / 1e6).toFixed(2);
    t.diagnostic(
      `${megabytes} MB, open in ${opening} ms, slowest zoom ${Math.max(...repaints)} ms`,
    );
  });
}
