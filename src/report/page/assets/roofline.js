// Plots each row's rate against its operations per byte, under the machine's limits.

/** @import { Point, Roofline } from "./report.js" */
import { focusIn, onKeys, statusLine, svg } from "./dom.js";
import { duration, figure, matches, percent } from "./text.js";

const PLOT = { left: 64, right: 980, top: 16, bottom: 420 };
const LABELLED_POINTS = 12;

/** @typedef {{ low: number, high: number, powers: number[], at: (value: number) => number }} Axis */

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
    high: 10 ** last,
    powers: Array.from({ length: last - first + 1 }, (_, step) => 10 ** (first + step)),
    at: (value) => from + ((Math.log10(value) - first) / (last - first)) * (to - from),
  };
}

export class RooflinePlot {
  #plot = svg("svg", { viewBox: "0 0 1000 464", role: "group", "aria-label": "Roofline plot" });
  #status = statusLine();

  /**
   * @param {HTMLElement} section
   * @param {Roofline} roofline
   */
  constructor(section, { peaks, bandwidths, points }) {
    const highest = Math.max(...peaks.map(([, flops]) => flops));
    const ridges = bandwidths.map(([, bandwidth]) => highest / bandwidth);
    const intensities = [...ridges, 0.2, ...points.map(({ intensity }) => intensity)];
    const rates = [highest, highest / 50, ...points.map(({ flops }) => flops)];
    this.x = logAxis(intensities, PLOT.left, PLOT.right);
    this.y = logAxis(rates, PLOT.bottom, PLOT.top);
    this.points = points;
    this.#drawGrid();
    this.#drawRoofs(peaks, bandwidths, highest);
    this.dots = points.map((point) => this.#dot(point));
    this.dots[0]?.setAttribute("tabindex", "0");
    this.#plot.append(...this.dots);
    if (points.length === 0) this.#status.textContent = "No row counts both operations and bytes.";
    section.append(this.#plot, this.#status);
    this.#label(points.slice(0, LABELLED_POINTS));

    const step = (/** @type {number} */ by) => () => {
      const at = this.dots.findIndex((dot) => dot === document.activeElement);
      focusIn(this.#plot, this.dots[at + by]);
    };
    const [next, previous] = [step(1), step(-1)];
    onKeys(this.#plot, {
      ArrowRight: next,
      ArrowDown: next,
      ArrowLeft: previous,
      ArrowUp: previous,
    });
  }

  /** @param {string} query */
  search(query) {
    this.points.forEach(({ name, shape }, at) => {
      this.dots[at].classList.toggle("unmatched", !matches(`${name} ${shape}`, query));
    });
  }

  #drawGrid() {
    const { left, right, top, bottom } = PLOT;
    const short = (/** @type {number} */ value) => `${Number(value.toPrecision(1))}`;
    for (const power of this.x.powers) {
      const x = this.x.at(power);
      this.#plot.append(svg("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom }));
      this.#caption(short(power), x, bottom + 16, "middle");
    }
    for (const power of this.y.powers) {
      const y = this.y.at(power);
      this.#plot.append(svg("line", { class: "grid", x1: left, x2: right, y1: y, y2: y }));
      this.#caption(short(power / 1e9), left - 6, y + 4, "end");
    }
    this.#caption("operations per byte", (left + right) / 2, bottom + 36, "middle");
    this.#caption("GFLOP/s per thread", 16, (top + bottom) / 2, "middle", -90);
  }

  /**
   * @param {Roofline["peaks"]} peaks
   * @param {Roofline["bandwidths"]} bandwidths
   * @param {number} highest
   */
  #drawRoofs(peaks, bandwidths, highest) {
    const widest = Math.max(...bandwidths.map(([, bandwidth]) => bandwidth));
    for (const [name, flops] of peaks) {
      const [x1, y] = [this.x.at(Math.max(flops / widest, this.x.low)), this.y.at(flops)];
      this.#plot.append(svg("line", { class: "roof", x1, x2: PLOT.right, y1: y, y2: y }));
      this.#caption(`${name}, ${figure(flops / 1e9)} GFLOP/s`, PLOT.right - 4, y - 5, "end");
    }
    for (const [name, bandwidth] of bandwidths) {
      const from = Math.max(this.x.low, this.y.low / bandwidth);
      const [x1, y1] = [this.x.at(from), this.y.at(from * bandwidth)];
      const [x2, y2] = [this.x.at(highest / bandwidth), this.y.at(highest)];
      const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
      this.#plot.append(svg("line", { class: "roof", x1, x2, y1, y2 }));
      this.#caption(`${name}, ${figure(bandwidth / 1e9)} GB/s`, x1 + 6, y1 - 7, "start", angle);
    }
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {string} anchor
   * @param {number} angle
   */
  #caption(text, x, y, anchor, angle = 0) {
    const transform = `translate(${x} ${y}) rotate(${angle})`;
    this.#plot.append(svg("text", { class: "hint", transform, "text-anchor": anchor }, text));
  }

  /**
   * @param {Point} point
   * @returns {SVGElement}
   */
  #dot({ name, shape, hue, seconds, intensity, flops, bound, shareOfBound }) {
    const text =
      `${name} ${shape}: ${duration(seconds)} at ${figure(flops / 1e9)} GFLOP/s, ` +
      `${percent(shareOfBound)} of its ${bound} bound`;
    const r = 3 + 7 * Math.sqrt(seconds / this.points[0].seconds);
    const place = { cx: this.x.at(intensity), cy: this.y.at(flops), r, style: `--hue: ${hue}` };
    const dot = svg("circle", { ...place, tabindex: -1, role: "img" }, svg("title", {}, text));
    for (const event of ["pointerenter", "focus"]) {
      dot.addEventListener(event, () => (this.#status.textContent = text));
    }
    return dot;
  }

  /**
   * Names the points whose names would cover no other.
   * @param {Point[]} points
   */
  #label(points) {
    /** @type {DOMRect[]} */
    const taken = [];
    for (const { name, intensity, flops } of points) {
      const label = svg("text", { x: this.x.at(intensity) + 12, y: this.y.at(flops) + 4 }, name);
      const box = this.#plot.appendChild(label).getBoundingClientRect();
      const overlaps = (/** @type {DOMRect} */ { left, right, top, bottom }) =>
        box.left < right && left < box.right && box.top < bottom && top < box.bottom;
      if (taken.some(overlaps)) label.remove();
      else taken.push(box);
    }
  }
}
