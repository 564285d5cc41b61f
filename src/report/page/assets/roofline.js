// Plots each row's rate against its operations per byte, under the machine's limits.

/** @import { Point, Roofline } from "./report.js" */
/** @import { Disc } from "./room.js" */
import { moveByArrows, onResize, paragraphs, statusLine, svg } from "./dom.js";
import { Room } from "./room.js";
import { matches } from "./search.js";
import { duration, figure, percent } from "./text.js";

const MAX_PLOT_WIDTH = 1000;
const WIDTH_PER_LABEL = 70;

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
  #plot = svg("svg", { role: "group", "aria-label": "Roofline plot" });
  #status = statusLine();
  #query = "";
  /** @type {SVGElement[]} */
  #dots = [];
  #area = { left: 52, right: 0, top: 16, bottom: 420 };
  #x = logAxis([1], 0, 1);
  #y = logAxis([1], 0, 1);

  /**
   * @param {HTMLElement} section
   * @param {Roofline} roofline
   */
  constructor(section, roofline) {
    this.section = section;
    this.roofline = roofline;
    section.append(this.#plot, this.#status, ...paragraphs(roofline.notes));
    moveByArrows(this.#plot, () => this.#dots);
    onResize(section, () => this.#draw());
    this.#draw();
  }

  /** @param {string} query */
  search(query) {
    this.#query = query;
    this.roofline.points.forEach(({ text, above }, at) => {
      this.#dots[at].classList.toggle("unmatched", !matches(text, query, above));
    });
  }

  /** Draws at the size on the screen, so that text is as large in a narrow window as in a wide one. */
  #draw() {
    const { peaks, bandwidths, points } = this.roofline;
    const width = Math.min(MAX_PLOT_WIDTH, this.section.clientWidth);
    const area = Object.assign(this.#area, { right: width - 8 });
    this.#plot.setAttribute("width", `${width}`);
    this.#plot.setAttribute("height", `${area.bottom + 44}`);
    this.#plot.replaceChildren();

    const highest = Math.max(...peaks.map(([, flops]) => flops));
    const ridges = bandwidths.map(([, bandwidth]) => highest / bandwidth);
    const intensities = [...ridges, 0.2, ...points.map(({ intensity }) => intensity)];
    const rates = [highest, highest / 50, ...points.map(({ flops }) => flops)];
    this.#x = logAxis(intensities, area.left, area.right);
    this.#y = logAxis(rates, area.bottom, area.top);
    this.#drawGrid();
    this.#drawRoofs(peaks, bandwidths, highest);

    const room = new Room(area);
    const corner = this.#plot.getBoundingClientRect();
    for (const caption of this.#plot.querySelectorAll(".peak")) {
      const { x, y, width, height } = caption.getBoundingClientRect();
      room.taken.push(new DOMRect(x - corner.x, y - corner.y, width, height));
    }
    const places = points.map(({ intensity, flops, seconds }) => {
      const [x, y] = [this.#x.at(intensity), this.#y.at(flops)];
      const place = room.forDot(x, y, 3 + 7 * Math.sqrt(seconds / points[0].seconds));
      this.#plot.append(svg("line", { class: "leader", x1: x, y1: y, x2: place.x, y2: place.y }));
      return place;
    });
    this.#dots = points.map((point, at) => this.#dot(point, places[at]));
    this.#dots[0]?.setAttribute("tabindex", "0");
    this.#plot.append(...this.#dots);
    points
      .slice(0, width / WIDTH_PER_LABEL)
      .forEach((point, at) => this.#label(point, places[at], room));
    this.search(this.#query);
  }

  #drawGrid() {
    const { left, right, top, bottom } = this.#area;
    const short = (/** @type {number} */ value) => `${Number(value.toPrecision(1))}`;
    for (const power of this.#x.powers) {
      const x = this.#x.at(power);
      this.#plot.append(svg("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom }));
      this.#caption(short(power), x, bottom + 16, "middle");
    }
    for (const power of this.#y.powers) {
      const y = this.#y.at(power);
      this.#plot.append(svg("line", { class: "grid", x1: left, x2: right, y1: y, y2: y }));
      this.#caption(short(power / 1e9), left - 6, y + 4, "end");
    }
    this.#caption("operations per byte", (left + right) / 2, bottom + 36, "middle");
    this.#caption("GFLOP/s per thread", 12, (top + bottom) / 2, "middle", -90);
  }

  /**
   * @param {Roofline["peaks"]} peaks
   * @param {Roofline["bandwidths"]} bandwidths
   * @param {number} highest
   */
  #drawRoofs(peaks, bandwidths, highest) {
    const widest = Math.max(...bandwidths.map(([, bandwidth]) => bandwidth));
    for (const [name, flops] of peaks) {
      const [x1, y] = [this.#x.at(Math.max(flops / widest, this.#x.low)), this.#y.at(flops)];
      this.#plot.append(svg("line", { class: "roof", x1, x2: this.#area.right, y1: y, y2: y }));
      this.#caption(
        `${name}, ${figure(flops / 1e9)} GFLOP/s`,
        this.#area.right - 4,
        y - 5,
        "end",
      ).classList.add("peak");
    }
    for (const [name, bandwidth] of bandwidths) {
      const from = Math.max(this.#x.low, this.#y.low / bandwidth);
      const [x1, y1] = [this.#x.at(from), this.#y.at(from * bandwidth)];
      const [x2, y2] = [this.#x.at(highest / bandwidth), this.#y.at(highest)];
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
   * @returns {SVGElement}
   */
  #caption(text, x, y, anchor, angle = 0) {
    const transform = `translate(${x} ${y}) rotate(${angle})`;
    return this.#plot.appendChild(
      svg("text", { class: "hint", transform, "text-anchor": anchor }, text),
    );
  }

  /**
   * @param {Point} point
   * @param {Disc} place
   * @returns {SVGElement}
   */
  #dot({ text, above, hue, seconds, flops, bound, shareOfBound }, { x, y, r }) {
    const title =
      `${text}: ${duration(seconds)} at ${figure(flops / 1e9)} GFLOP/s, ` +
      `${percent(shareOfBound)} of its ${bound} bound${above && `, in ${above.slice(0, -1)}`}`;
    const attributes = { cx: x, cy: y, r, style: `--hue: ${hue}`, tabindex: -1, role: "img" };
    const dot = svg("circle", attributes, svg("title", {}, title));
    for (const event of ["pointerenter", "focus"]) {
      dot.addEventListener(event, () => (this.#status.textContent = title));
    }
    return dot;
  }

  /**
   * Names a point, with the row around it if another has the same name and shape.
   * @param {Point} point
   * @param {Disc} dot
   * @param {Room} room
   */
  #label(point, dot, room) {
    const hasTwin = this.roofline.points.some((it) => it !== point && it.text === point.text);
    const parent = hasTwin ? (/[^:]*:$/.exec(point.above)?.[0] ?? "") : "";
    const label = this.#plot.appendChild(svg("text", { class: "name" }, parent + point.text));
    const place = room.forLabel(dot, label.getComputedTextLength());
    if (!place) return label.remove();
    label.setAttribute("transform", `translate(${place.left} ${place.bottom - 3})`);
    const x2 = Math.min(place.right, Math.max(place.left, dot.x));
    const y2 = Math.min(place.bottom, Math.max(place.top, dot.y));
    this.#plot.prepend(svg("line", { class: "leader", x1: dot.x, y1: dot.y, x2, y2 }));
  }
}
