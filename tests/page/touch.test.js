// Fingers on a phone's screen, which only Chromium can emulate for Playwright.

import assert from "node:assert/strict";
import { test } from "node:test";
import { frame } from "./inputs.js";
import { inAddress, names, open, painted, status, texts } from "./support.js";

const PHONE = { viewport: { width: 400, height: 800 }, hasTouch: true, isMobile: true };

/** Moves each finger across the timeline, from the first of its two places to the second. */
async function swipe(page, ...fingers) {
  const session = await page.context().newCDPSession(page);
  const { x, y } = await page.locator("canvas").boundingBox();
  for (let step = 0; step <= 4; step++) {
    const place = ([from, to], id) => ({ id, x: x + from + ((to - from) * step) / 4, y: y + 50 });
    const type = step === 0 ? "touchStart" : "touchMove";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: fingers.map(place) });
    await painted(page);
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  return (await inAddress(page, "time")).split("_").map(Number);
}

/** Returns once the tap's click, which is a later event, has been handled. */
async function tap(page, selector, options) {
  await page.evaluate(() => {
    globalThis.isClicked = false;
    addEventListener("click", () => (globalThis.isClicked = true), { once: true, capture: true });
  });
  await page.tap(selector, options);
  await page.waitForFunction(() => globalThis.isClicked);
}

test("taps zoom the flame graph, fold the tree and pick a row", async (t) => {
  const page = await open(t, [frame], PHONE);
  await tap(page, "#flame button:text('detect')");
  assert.deepEqual(await texts(page, "#flame .box button"), ["all", "frame", "detect"]);
  await tap(page, "#tree td > span:has-text('detect')");
  assert.equal(await page.textContent("#row h3"), "detect");
  await tap(page, "#tree td:has-text('frame')");
  assert.deepEqual(await names(page), ["frame", "log"]);
});

test("a tap picks a call, two fingers zoom, and one pans", async (t) => {
  const page = await open(t, [frame], PHONE);
  await tap(page, "canvas", { position: { x: 100, y: 70 } });
  const picked = await status(page, "#timeline");
  assert.match(picked, /^range/);
  const [start, span] = await swipe(page, [150, 60], [210, 300]);
  assert.ok(span > 200_000 && span < 350_000, `${span}`);
  const [panned, same] = await swipe(page, [300, 200]);
  assert.equal(same, span);
  assert.ok(Math.abs((panned - start) / span - 100 / 366) < 0.03, `${start} to ${panned}`);
  assert.equal(await status(page, "#timeline"), picked);
  await tap(page, "text=Show all");
  assert.equal(await inAddress(page, "time"), null);
});

test("a finger that goes down the timeline scrolls the page", async (t) => {
  const page = await open(t, [frame], { ...PHONE, viewport: { width: 400, height: 400 } });
  await page.locator("canvas").scrollIntoViewIfNeeded();
  const before = await page.evaluate(() => scrollY);
  const session = await page.context().newCDPSession(page);
  const { x, y } = await page.locator("canvas").boundingBox();
  for (let step = 0; step <= 4; step++) {
    const touchPoints = [{ x: x + 100 + 5 * step, y: y + 10 + 25 * step }];
    await session.send("Input.dispatchTouchEvent", {
      type: step ? "touchMove" : "touchStart",
      touchPoints,
    });
  }
  await page.waitForFunction((top) => scrollY < top, before);
});
