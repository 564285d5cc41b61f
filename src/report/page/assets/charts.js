// Bar charts of one row: how its calls are distributed, and how long each one took.

/** @import { Histogram } from "./report.js" */
import { html, svg } from "./dom.js";
import { counted, duration, moment } from "./text.js";

/** A chart of calls has no more bars than this. Each stands for the longest of its calls. */
const MAX_BARS = 240;

/** The bins at the ends reach only as far as the calls, and are widened to this part of a chart. */
const MIN_BIN_WIDTH = 0.03;

/** Calls that took no time have no place on a logarithmic axis, and count as this many seconds. */
const SHORTEST = 1e-9;

/** @typedef {{ start: number, seconds: number, isLate: boolean, visit?: () => void }} ChartedCall */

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
export function histogramChart({ bins, median, p99 }, budget) {
  // The axis reaches as far as the budget, so that the margin shows.
  const times = [bins[0][0], bins[bins.length - 1][1], ...(budget ? [budget] : [])];
  const logs = times.map((seconds) => Math.log(Math.max(SHORTEST, seconds)));
  const margin = 1.2 * MIN_BIN_WIDTH * (Math.max(...logs) - Math.min(...logs)) || 0.1;
  const [low, high] = [Math.min(...logs) - margin, Math.max(...logs) + margin];
  /** @type {(seconds: number) => number} */
  const place = (seconds) => (Math.log(Math.max(SHORTEST, seconds)) - low) / (high - low);

  const counts = bins.map(([, , calls]) => calls);
  const shapes = bins.map(([from, to, calls, isLate], bin) => {
    const isAtEnd = bin === 0 || bin === bins.length - 1;
    const width = Math.max(place(to) - place(from), isAtEnd ? MIN_BIN_WIDTH : 0.005);
    const growsLeft = bin === 0 && !(isLate && bins.length === 1);
    const x = growsLeft ? place(to) - width : place(from);
    // A single slow call among a million must still show.
    const height = 0.04 + 0.96 * Math.sqrt(calls / Math.max(...counts));
    const tip = `${counted(calls, "call")} from ${duration(from)} to ${duration(to)}`;
    return chartBar(x, width * 0.94, height, isLate, tip);
  });
  const calls = counts.reduce((a, b) => a + b);
  let caption = `Histogram of ${counted(calls, "call")}: median ${duration(median)}, 99% ${duration(p99)}`;
  if (budget) {
    shapes.push(
      svg("line", { class: "budget", x1: place(budget), x2: place(budget), y1: 0, y2: 1 }),
    );
    caption += `, budget ${duration(budget)}`;
  }
  const axis = [0, 0.25, 0.5, 0.75, 1].map((at) => duration(Math.exp(low + at * (high - low))));
  return chart(caption, axis, shapes);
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
  const shapes = longest.map(({ start, seconds, isLate, visit }, bar) => {
    const tip = `${duration(seconds)}, at ${moment(1e9 * start, 1e9 * seconds)}`;
    const x = (bar + 0.5) / bars - width / 2;
    const shape = chartBar(x, width, seconds / top, isLate, tip);
    if (visit) shape.addEventListener("click", visit);
    return shape;
  });
  let caption = `${subject}, up to ${duration(most)}`;
  if (budget) {
    const y = 1 - budget / top;
    shapes.push(svg("line", { class: "budget", x1: 0, x2: 1, y1: y, y2: y }));
    caption += ` against a budget of ${duration(budget)}`;
  }
  const [first, last] = [calls[0], calls[calls.length - 1]].map(({ start }) => 1e9 * start);
  const ends = [first, last].map((time) => `at ${moment(time, (last - first) / 10 || time)}`);
  return chart(caption, ends, shapes);
}
