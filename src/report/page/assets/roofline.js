// Plots each row's rate against its operations per byte, under the machine's limits.

/** @import { Point, Roofline } from "./report.js" */
/** @import { Roof } from "./roofs.js" */
/** @import { Disc } from "./room.js" */
import { moveByArrows, onResize, paragraphs, statusLine, svg } from "./dom.js";
import { Roofs, limitOf, rateOf } from "./roofs.js";
import { Room } from "./room.js";
import { matches } from "./search.js";
import { duration, figure, percent } from "./text.js";

const MAX_PLOT_WIDTH = 1000;
const WIDTH_PER_LABEL = 90;

/**
 * @param {Point} point
 * @returns {string}
 */
function describePoint(point) {
  const { text, above, seconds, flops, bound, shareOfBound } = point;
  const rate = `${figure(rateOf(point) / 1e9)} ${flops ? "GFLOP/s" : "GB/s"}`;
  const place = above && `, in ${above.slice(0, -1)}`;
  return `${text}: ${duration(seconds)} at ${rate}, ${percent(shareOfBound)} of its ${bound} bound${place}`;
}

export class RooflinePlot {
  #plot = svg("svg", { role: "group", "aria-label": "Roofline plot" });
  /** They lie under all text. */
  #lines = svg("g");
  #status = statusLine();
  #query = "";
  /** @type {SVGElement[]} One for each point. */
  #dots = [];
  /** @type {SVGElement[][]} For each point, its stem and the lines that it is judged by. */
  #judges = [];

  /**
   * @param {HTMLElement} section
   * @param {Roofline} roofline
   */
  constructor(section, roofline) {
    const { points, peaks, bandwidths, notes } = roofline;
    this.section = section;
    this.roofline = roofline;
    const shares = points.map(({ shareOfBound }) => shareOfBound);
    this.furthest = shares.indexOf(Math.min(...shares));
    const limits = [
      ...peaks.map(([name, flops]) => `${name} ${figure(flops / 1e9)} GFLOP/s`),
      ...bandwidths.map(([name, bandwidth]) => `${name} ${figure(bandwidth / 1e9)} GB/s`),
    ];
    const legend = `One thread's limits: ${limits.join(", ")}. A stem can end beside its line, since a row's own limit depends on the size of its data and on the threads beside it.`;
    section.append(this.#plot, this.#status, ...paragraphs([legend, ...notes]));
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
    const { points } = this.roofline;
    const width = Math.min(MAX_PLOT_WIDTH, this.section.clientWidth);
    const roofs = new Roofs(this.roofline, width);
    const room = new Room(roofs.area);
    this.#plot.setAttribute("width", `${width}`);
    this.#plot.setAttribute("height", `${roofs.area.bottom + 44}`);
    this.#lines.replaceChildren();
    this.#plot.replaceChildren(...roofs.frame(), this.#lines);

    const lines = roofs.lines().map((roof) => ({ ...roof, line: this.#line("roof", roof.ends) }));
    this.#judges = [];
    const places = points.map((point) => {
      const [x, y, limit] = [
        roofs.xOf(point),
        roofs.y.at(rateOf(point)),
        roofs.y.at(limitOf(point)),
      ];
      const judges = roofsOf(point, lines, limit).map(({ line }) => line);
      this.#judges.push([this.#line("stem", [x, y, x, limit]), ...judges]);
      const place = room.forDot(x, y, 3 + 7 * Math.sqrt(point.seconds / points[0].seconds));
      this.#line("leader", [x, y, place.x, place.y]);
      return place;
    });
    for (const { name, ends } of lines) this.#write("limit", name, (it) => room.onLine(ends, it));
    const named = new Set([this.furthest, ...points.slice(0, width / WIDTH_PER_LABEL).keys()]);
    for (const at of named) if (points[at]) this.#label(points[at], places[at], room);

    this.#dots = places.map((place, at) => this.#dot(at, place));
    this.#plot.append(...this.#dots);
    if (points.length > 0) {
      this.#dots[0].setAttribute("tabindex", "0");
      this.#pointAt(this.furthest);
    }
    this.search(this.#query);
  }

  /** @type {(kind: string, ends: number[]) => SVGElement} */
  #line = (kind, [x1, y1, x2, y2]) =>
    this.#lines.appendChild(svg("line", { class: kind, x1, y1, x2, y2 }));

  /**
   * Writes nothing if there is no room.
   * @param {string} kind
   * @param {string} text
   * @param {(width: number) => DOMRect | undefined} findPlace
   * @returns {DOMRect | undefined}
   */
  #write(kind, text, findPlace) {
    const label = this.#plot.appendChild(svg("text", { class: kind }, text));
    const place = findPlace(label.getComputedTextLength());
    if (place) label.setAttribute("transform", `translate(${place.left} ${place.bottom - 3})`);
    else label.remove();
    return place;
  }

  /**
   * @param {number} at
   * @param {Disc} place
   * @returns {SVGElement}
   */
  #dot(at, { x, y, r }) {
    const point = this.roofline.points[at];
    const attributes = { cx: x, cy: y, r, style: `--hue: ${point.hue}`, tabindex: -1, role: "img" };
    const dot = svg("circle", attributes, svg("title", {}, describePoint(point)));
    for (const event of ["pointerenter", "focus"]) {
      dot.addEventListener(event, () => this.#pointAt(at));
    }
    return dot;
  }

  /** @param {number} at */
  #pointAt(at) {
    for (const line of this.#plot.querySelectorAll(".pointed")) line.classList.remove("pointed");
    for (const line of this.#judges[at]) line.classList.add("pointed");
    const remark = at === this.furthest ? ". No dot is further from its limit." : "";
    this.#status.textContent = describePoint(this.roofline.points[at]) + remark;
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
    const place = this.#write("name", parent + point.text, (width) => room.forLabel(dot, width));
    if (!place) return;
    const x = Math.min(place.right, Math.max(place.left, dot.x));
    const y = Math.min(place.bottom, Math.max(place.top, dot.y));
    this.#line("leader", [dot.x, dot.y, x, y]);
  }
}

/**
 * @template {Roof} T
 * @param {Point} point
 * @param {T[]} roofs
 * @param {number} limit How high the point's limit is on the plot.
 * @returns {T[]} The lines of its level of memory, or else the peak that is nearest to its limit.
 */
function roofsOf({ bound }, roofs, limit) {
  const ofLevel = roofs.filter(({ name, isPeak }) => !isPeak && name === bound);
  const miss = (/** @type {T} */ { ends }) => Math.abs(ends[1] - limit);
  const peaks = roofs.filter(({ isPeak }) => isPeak).sort((a, b) => miss(a) - miss(b));
  return ofLevel.length > 0 ? ofLevel : peaks.slice(0, 1);
}
