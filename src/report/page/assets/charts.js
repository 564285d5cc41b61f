// Bar charts of one row: how its calls are distributed, and how long each one took.

/** @import { Histogram } from "./report.js" */
import { html, svg } from "./dom.js";
import { counted, duration } from "./text.js";

/** A chart of calls has no more bars than this. Each stands for the longest of its calls. */
const MAX_BARS = 240;

/** @typedef {{ start: number, seconds: number, visit?: () => void }} ChartedCall */

/**
 * Places are fractions of the chart, which stretches. Its text is outside it, and keeps its size.
 * @param {string} caption
 * @param {string[]} axis Spread evenly from left to right.
 * @param {SVGElement[]} shapes
 * @returns {HTMLElement}
 */
function chart(caption, axis, shapes) {
  const frame = { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img" };
  return html(
    "figure",
    {},
    html("figcaption", {}, caption),
    svg("svg", { ...frame, "aria-label": caption }, ...shapes),
    html("div", { class: "axis hint" }, ...axis.map((text) => html("span", {}, text))),
  );
}

/** @type {(x: number, width: number, height: number, isLate: boolean, tip: string) => SVGElement} */
const chartBar = (x, width, height, isLate, tip) =>
  svg(
    "rect",
    { x, width, height, y: 1 - height, class: isLate ? "late" : "" },
    svg("title", {}, tip),
  );

/**
 * @param {Histogram} histogram
 * @param {number | null} budget
 * @returns {HTMLElement}
 */
export function histogramChart({ least, most, counts, median, p99 }, budget) {
  const at = (/** @type {number} */ fraction) => least * (most / least) ** fraction;
  const tallest = Math.max(...counts);
  const width = 1 / counts.length;
  const shapes = counts.flatMap((calls, bin) => {
    const [from, to] = [at(bin * width), at((bin + 1) * width)];
    const tip = `${counted(calls, "call")} from ${duration(from)} to ${duration(to)}`;
    // A single slow call among a million must still show.
    const height = 0.04 + 0.96 * Math.sqrt(calls / tallest);
    const isLate = budget !== null && Math.sqrt(from * to) > budget;
    return calls ? chartBar(bin * width, width * 0.9, height, isLate, tip) : [];
  });
  const calls = counts.reduce((a, b) => a + b);
  let caption = `Histogram of ${counted(calls, "call")}: median ${duration(median)}, 99% ${duration(p99)}`;
  if (budget) {
    const x = Math.log(budget / least) / Math.log(most / least);
    shapes.push(svg("line", { class: "budget", x1: x, x2: x, y1: 0, y2: 1 }));
    caption += `, budget ${duration(budget)}`;
  }
  return chart(caption, [0, 0.25, 0.5, 0.75, 1].map(at).map(duration), shapes);
}

/**
 * @param {string} subject
 * @param {ChartedCall[]} calls In the order that they start.
 * @param {number | null} budget
 * @returns {HTMLElement}
 */
export function callsChart(subject, calls, budget) {
  const bars = Math.min(MAX_BARS, calls.length);
  /** @type {ChartedCall[]} */
  const longest = [];
  calls.forEach((call, at) => {
    const bar = Math.floor((at * bars) / calls.length);
    if (!(longest[bar]?.seconds >= call.seconds)) longest[bar] = call;
  });
  const most = Math.max(...longest.map(({ seconds }) => seconds));
  const top = Math.max(most, 1.05 * (budget ?? 0)) || 1;
  const width = Math.min(0.9 / bars, 0.05);
  const shapes = longest.map(({ start, seconds, visit }, bar) => {
    const tip = `${duration(seconds)}, at ${duration(start)}`;
    const x = (bar + 0.5) / bars - width / 2;
    const shape = chartBar(x, width, seconds / top, seconds > (budget ?? top), tip);
    if (visit) shape.addEventListener("click", visit);
    return shape;
  });
  let caption = `${subject}, up to ${duration(most)}`;
  if (budget) {
    const y = 1 - budget / top;
    shapes.push(svg("line", { class: "budget", x1: 0, x2: 1, y1: y, y2: y }));
    caption += ` against a budget of ${duration(budget)}`;
  }
  const ends = [calls[0], calls[calls.length - 1]].map(({ start }) => `at ${duration(start)}`);
  return chart(caption, ends, shapes);
}
