// The flame graph, from the top level down, with zoom.

/** @import { Branch } from "./outline.js" */
/** @import { Flame, Row } from "./report.js" */
import { focusIn, html, onKeys, statusLine } from "./dom.js";
import { outline, rowText } from "./outline.js";
import { duration, matches, percent } from "./text.js";

/** Narrower or deeper frames appear on zooming in. */
const MIN_WIDTH = 1 / 1500;
const MAX_LEVELS = 64;

/** @type {Row} */
const WHOLE_RUN = { depth: -1, name: "all", remark: "", tone: "remainder", cells: [] };

export class FlameGraph {
  #box = html("div", { class: "box", role: "group", "aria-label": "Flame graph" });
  #status = statusLine();
  /** @type {Map<Branch, HTMLElement>} */
  #buttons = new Map();
  #query = "";

  /**
   * @param {HTMLElement} section
   * @param {Row[]} rows
   * @param {Flame} flame
   */
  constructor(section, rows, flame) {
    this.rows = rows;
    this.flame = flame;
    this.root = outline(rows).root;
    this.zoomed = this.root;
    this.focused = this.root;
    section.append(this.#box, this.#status);
    onKeys(this.#box, {
      ArrowUp: () => this.#focus(this.focused.parent),
      ArrowDown: () => this.#focus(this.focused.children.find((it) => this.#buttons.has(it))),
      ArrowLeft: () => this.#focus(this.#beside(-1)),
      ArrowRight: () => this.#focus(this.#beside(1)),
      Escape: () => this.#zoom(this.root),
    });
    this.#draw();
  }

  /** @param {string} query */
  search(query) {
    this.#query = query;
    this.#draw();
  }

  /** @param {Branch} branch */
  #zoom(branch) {
    this.zoomed = branch;
    this.#draw();
    this.#focus(branch);
  }

  /** @param {Branch | undefined} branch */
  #focus(branch) {
    focusIn(this.#box, branch && this.#buttons.get(branch));
  }

  /**
   * @param {number} step
   * @returns {Branch | undefined}
   */
  #beside(step) {
    const { depth } = this.#frame(this.focused);
    const level = [...this.#buttons.keys()].filter((it) => this.#frame(it).depth === depth);
    return level[level.indexOf(this.focused) + step];
  }

  /**
   * @param {Branch} branch
   * @returns {Row & Flame["frames"][number]}
   */
  #frame({ index }) {
    if (index < 0) return { ...WHOLE_RUN, start: 0, width: 1, hue: 0 };
    return { ...this.rows[index], ...this.flame.frames[index] };
  }

  #draw() {
    /** @type {Branch[][]} */
    const levels = [[this.zoomed]];
    for (let up = this.zoomed.parent; up; up = up.parent) levels.unshift([up]);
    levels.splice(1, levels.length - MAX_LEVELS / 2);

    const least = this.#frame(this.zoomed).width * MIN_WIDTH;
    const isWide = (/** @type {Branch} */ { index }) => this.flame.frames[index].width > least;
    for (let level = [this.zoomed]; levels.length < MAX_LEVELS; levels.push(level)) {
      level = level.flatMap(({ children }) => children.filter(isWide));
      if (level.length === 0) break;
    }

    this.#buttons.clear();
    levels.forEach((branches, level) => {
      for (const branch of branches) this.#buttons.set(branch, this.#button(branch, level));
    });
    this.#buttons.get(this.zoomed)?.setAttribute("tabindex", "0");
    this.#box.replaceChildren(...this.#buttons.values());
    this.#box.style.height = `calc(${levels.length} * var(--frame-height) + 2px)`;
  }

  /**
   * @param {Branch} branch
   * @param {number} level
   * @returns {HTMLElement}
   */
  #button(branch, level) {
    const [frame, view] = [this.#frame(branch), this.#frame(this.zoomed)];
    const left = Math.max(0, (frame.start - view.start) / view.width);
    const width = Math.min(1 - left, frame.width / view.width);
    const style = `--level: ${level}; --hue: ${frame.hue}; left: ${100 * left}%; width: ${100 * width}%`;
    const text = rowText(frame);
    const title = `${text}: ${duration(frame.width * this.flame.seconds)}, ${percent(frame.width)}`;
    const button = html("button", { tabindex: -1, class: frame.tone, style, title }, text);
    button.classList.toggle("unmatched", !matches(text, this.#query));
    button.addEventListener("click", () => this.#zoom(branch));
    button.addEventListener("pointerenter", () => (this.#status.textContent = title));
    button.addEventListener("focus", () => {
      this.focused = branch;
      this.#status.textContent = title;
    });
    return button;
  }
}
