// The roofline's axes and limits, and the place of each row among them. Lengths are in pixels.
//
// A row that counts only bytes stands in a strip on the left, where the scale reads GB/s. One that
// counts only operations stands in a strip on the right.

/** @import { Point, Roofline } from "./report.js" */
import { svg } from "./dom.js";

const STRIP_GAP = 12;
const MIN_STRIP_WIDTH = 64;
const STRIP_WIDTH_PER_DOT = 16;

/** @typedef {{ low: number, powers: number[], at: (value: number) => number }} Axis */

/** @typedef {{ name: string, isPeak: boolean, ends: number[] }} Roof */

/** @type {(point: Point) => number} */
export const rateOf = ({ flops, bytesPerSecond }) => flops || bytesPerSecond;

/** @type {(point: Point) => number} The rate that it would have at its bound. */
export const limitOf = (point) => rateOf(point) / point.shareOfBound;

/**
 * A logarithmic axis, with room around the values and at least two powers of ten to label.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @returns {Axis}
 */
function logAxis(values, from, to) {
  const first = Math.floor(Math.log10(Math.min(...values) / 1.2));
  const last = Math.max(first + 1, Math.log10(Math.max(...values) * 2));
  return {
    low: 10 ** first,
    powers: Array.from({ length: last - first + 1 }, (_, step) => 10 ** (first + step)),
    at: (value) => from + ((Math.log10(value) - first) / (last - first)) * (to - from),
  };
}

export class Roofs {
  /**
   * @param {Roofline} roofline
   * @param {number} width
   */
  constructor(roofline, width) {
    const { peaks, bandwidths, points } = roofline;
    this.roofline = roofline;
    this.area = { left: 48, right: width - 8, top: 16, bottom: 420 };
    this.onlyBytes = points.filter(({ flops }) => flops === 0);
    this.onlyOperations = points.filter(({ bytesPerSecond }) => bytesPerSecond === 0);
    const [before, after] = [this.onlyBytes, this.onlyOperations].map(({ length }) =>
      length
        ? Math.max(MIN_STRIP_WIDTH, Math.min(width / 5, length * STRIP_WIDTH_PER_DOT)) + STRIP_GAP
        : 0,
    );
    this.left = this.area.left + before;
    this.right = this.area.right - after;

    this.highest = Math.max(...peaks.map(([, flops]) => flops));
    const withBoth = points.filter(({ flops, bytesPerSecond }) => flops && bytesPerSecond);
    const ridges = bandwidths.map(([, bandwidth]) => this.highest / bandwidth);
    const intensities = withBoth.map(({ flops, bytesPerSecond }) => flops / bytesPerSecond);
    this.x = logAxis([...ridges, 0.2, ...intensities], this.left, this.right);
    const rates = [this.highest, this.highest / 50, ...points.map(rateOf), ...points.map(limitOf)];
    if (before) rates.push(...bandwidths.map(([, bandwidth]) => bandwidth));
    this.y = logAxis(rates, this.area.bottom, this.area.top);
  }

  /**
   * @param {Point} point
   * @returns {number}
   */
  xOf(point) {
    const { flops, bytesPerSecond } = point;
    if (flops && bytesPerSecond) return this.x.at(flops / bytesPerSecond);
    const [strip, from, to] = flops
      ? [this.onlyOperations, this.right + STRIP_GAP, this.area.right]
      : [this.onlyBytes, this.area.left, this.left - STRIP_GAP];
    return from + 10 + ((strip.indexOf(point) + 0.5) / strip.length) * (to - from - 20);
  }

  /** @returns {Roof[]} */
  lines() {
    const { x, y, area, highest } = this;
    const { peaks, bandwidths } = this.roofline;
    const widest = Math.max(...bandwidths.map(([, bandwidth]) => bandwidth));
    const ofPeaks = peaks.map(([name, flops]) => {
      const ends = [area.right, y.at(flops), x.at(Math.max(flops / widest, x.low)), y.at(flops)];
      return { name, isPeak: true, ends };
    });
    const ofBandwidths = bandwidths.flatMap(([name, bandwidth]) => {
      const from = Math.max(x.low, y.low / bandwidth);
      const sloping = [
        x.at(from),
        y.at(from * bandwidth),
        x.at(highest / bandwidth),
        y.at(highest),
      ];
      const level = [area.left, y.at(bandwidth), this.left - STRIP_GAP, y.at(bandwidth)];
      const all = this.onlyBytes.length ? [sloping, level] : [sloping];
      return all.map((ends) => ({ name, isPeak: false, ends }));
    });
    return [...ofPeaks, ...ofBandwidths];
  }

  /** @returns {SVGElement[]} The grid, and what is written around it. */
  frame() {
    const { left, right, top, bottom } = this.area;
    const short = (/** @type {number} */ value) => `${Number(value.toPrecision(1))}`;
    /** @type {(text: string, x: number, y: number, anchor?: string, angle?: number) => SVGElement} */
    const caption = (text, x, y, anchor = "middle", angle = 0) => {
      const transform = `translate(${x} ${y}) rotate(${angle})`;
      return svg("text", { class: "hint", transform, "text-anchor": anchor }, text);
    };
    /** @type {(from: number, to: number, lines: string[]) => SVGElement[]} */
    const strip = (from, to, lines) => [
      svg("rect", { class: "strip", x: from, y: top, width: to - from, height: bottom - top }),
      ...lines.map((text, at) => caption(text, (from + to) / 2, bottom + 16 + 20 * at)),
    ];
    return [
      ...(this.onlyBytes.length ? strip(left, this.left - STRIP_GAP, ["bytes", "in GB/s"]) : []),
      ...(this.onlyOperations.length ? strip(this.right + STRIP_GAP, right, ["no bytes"]) : []),
      ...this.x.powers.flatMap((power) => {
        const x = this.x.at(power);
        const line = svg("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom });
        return [line, caption(short(power), x, bottom + 16)];
      }),
      ...this.y.powers.flatMap((power) => {
        const y = this.y.at(power);
        const line = svg("line", { class: "grid", x1: left, x2: right, y1: y, y2: y });
        return [line, caption(short(power / 1e9), left - 6, y + 4, "end")];
      }),
      caption("operations per byte", (this.left + this.right) / 2, bottom + 36),
      caption("GFLOP/s per thread", 12, (top + bottom) / 2, "middle", -90),
    ];
  }
}
