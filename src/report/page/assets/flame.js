// The flame graph, from the top level down, with zoom.

/** @import { Frame, Subject } from "./frames.js" */
/** @import { Branch } from "./outline.js" */
/** @import { Flame, Table } from "./report.js" */
import { recallNumbers, remember } from "./address.js";
import {
  actionButton,
  focusIn,
  html,
  onKeys,
  onResize,
  paragraphs,
  scrollInside,
  statusLine,
} from "./dom.js";
import { layOut, membersOf } from "./frames.js";
import { depthFirst, outline, rowText, withAncestors } from "./outline.js";
import { count, counted, duration, percent } from "./text.js";

/** In pixels. */
const MIN_FRAME_WIDTH = 3;

export class FlameGraph {
  #box = html("div", { class: "box", role: "group", "aria-label": "Flame graph" });
  #status = statusLine();
  #figures = html("p", { class: "figures hint" });
  #zoomedText = html("p");
  #zoomedBar = html(
    "div",
    { class: "bar zoomed" },
    this.#zoomedText,
    actionButton("Zoom out to all", () => this.zoomOut()),
  );
  /** @type {Frame | undefined} Unless all is shown. */
  #zoomed;
  /** @type {Frame[]} In the order of the box's buttons. */
  #frames = [];
  /** @type {{ rows: Set<number>, around: Set<Branch> } | undefined} */
  #found;

  /**
   * @param {HTMLElement} section
   * @param {Table} tree
   * @param {Flame} flame
   */
  constructor(section, tree, flame) {
    this.tree = tree;
    this.flame = flame;
    this.outline = outline(tree.rows);
    for (const { children } of [this.outline.root, ...this.outline.branches]) {
      children.sort((a, b) => this.#seconds(b) - this.#seconds(a));
    }
    section.append(this.#box, this.#status, this.#figures, this.#zoomedBar);
    section.append(...paragraphs(flame.notes));
    onKeys(this.#box, {
      ArrowUp: () => this.#move(-1, 0),
      ArrowDown: () => this.#move(1, 0),
      ArrowLeft: () => this.#move(0, -1),
      ArrowRight: () => this.#move(0, 1),
      Escape: () => this.#zoom({ branch: this.outline.root }),
    });
    onResize(this.#box, () => this.restore());
  }

  /**
   * @param {string} query
   * @param {Set<number>} rows Those that match.
   */
  search(query, rows) {
    const around = withAncestors([...rows].map((index) => this.outline.branches[index]));
    this.#found = query ? { rows, around } : undefined;
    this.restore();
  }

  zoomOut() {
    remember("flame", "", true);
    this.restore();
  }

  restore() {
    const [index, ...group] = recallNumbers("flame");
    const branch = this.outline.branches[index] ?? this.outline.root;
    const zoomed = group.length === 2 ? { branch, group } : { branch };
    const least = MIN_FRAME_WIDTH / Math.max(this.#box.clientWidth, 100);
    this.#frames = layOut(zoomed, (it) => this.#seconds(it), least);
    const at = this.#frames.findIndex((it) => it.branch === branch && it.group === zoomed.group);
    this.#zoomed = at > 0 ? this.#frames[at] : undefined;
    const buttons = this.#frames.map((frame) => this.#button(frame));
    buttons[at].tabIndex = 0;
    this.#box.replaceChildren(...buttons);
    const levels = this.#frames[buttons.length - 1].level + 1;
    this.#box.style.height = `calc(${levels} * var(--frame-height) + 2px)`;
    scrollInside(this.#box, buttons[at]);
    this.#zoomedBar.hidden = !this.#zoomed;
    this.#zoomedText.textContent = this.#zoomed ? this.#describeZoom(this.#zoomed) : "";
  }

  scrollIntoView() {
    for (const part of [this.#zoomedBar, this.#box]) part.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Frame} zoomed
   * @returns {string}
   */
  #describeZoom(zoomed) {
    const members = membersOf(zoomed);
    const sentences = [`Zoomed to ${this.#name(zoomed)}.`];
    const unexplained = members.find((it) => this.tree.rows[it.index].tone === "unexplained");
    if (unexplained && !zoomed.group) {
      sentences.push(
        `${percent(this.#seconds(unexplained) / zoomed.seconds)} of it is unexplained.`,
      );
    }
    if (this.#found) {
      const under = members.flatMap((member) => [member, ...depthFirst(member)]);
      const inView = withAncestors([zoomed.branch, ...under]);
      const matches = [...this.#found.rows].map((index) => this.outline.branches[index]);
      const outside = matches.filter((it) => !inView.has(it) && this.#seconds(it) > 0).length;
      if (outside > 0) sentences.push(`The search finds ${counted(outside, "frame")} outside it.`);
    }
    return sentences.join(" ");
  }

  /** @type {(subject: Subject) => string} */
  #name = ({ branch, group }) => {
    if (group) return `(${count(group[1] - group[0])} small)`;
    return branch.parent ? rowText(this.tree.rows[branch.index]) : "all";
  };

  /** @type {(branch: Branch) => number} */
  #seconds = ({ index }) => this.flame.frames[index]?.seconds ?? this.flame.seconds;

  /** @param {Subject} subject */
  #zoom({ branch, group = [] }) {
    remember("flame", branch.parent || group.length ? [branch.index, ...group] : [], true);
    this.restore();
    focusIn(this.#box, this.#box.querySelector('[tabindex="0"]'));
  }

  /**
   * @param {number} down
   * @param {number} right
   */
  #move(down, right) {
    const buttons = [...this.#box.children];
    const at = buttons.findIndex((button) => button === document.activeElement);
    const from = this.#frames[at];
    const to = this.#frames.findIndex(({ level, left, width }, position) => {
      if (level !== from?.level + down) return false;
      if (right) return position === at + right;
      return left <= from.left + 1e-9 && from.left + 1e-9 < left + width;
    });
    focusIn(this.#box, buttons[to]);
  }

  /**
   * @param {Frame} frame
   * @returns {HTMLElement}
   */
  #button(frame) {
    const { branch, group, level, left, width } = frame;
    const row = group ? undefined : this.tree.rows[branch.index];
    const [text, zoomed] = [this.#name(frame), this.#zoomed];
    const [time, share] = [
      duration(frame.seconds),
      percent(frame.seconds / this.flame.seconds || 0),
    ];
    let size = this.flame.isBusyTime
      ? `${text}: ${time} busy, ${share} of busy time`
      : `${text}: ${time}, ${share}`;
    if (zoomed && level > zoomed.level) {
      size += `, ${percent(frame.seconds / zoomed.seconds)} of ${this.#name(zoomed)}`;
    }
    const figures = (row?.cells ?? [])
      .flatMap((cell, at) => (cell ? `${this.tree.columns[at].heading} ${cell}` : []))
      .join(" · ");

    const hue = this.flame.frames[branch.index]?.hue ?? 0;
    const style = `--level: ${level}; --hue: ${hue}; left: ${100 * left}%; width: ${100 * width}%`;
    const attributes = { class: row?.tone ?? "remainder", style, title: `${size}\n${figures}` };
    const button = html("button", { tabindex: -1, ...attributes }, text);
    button.classList.toggle("unmatched", !this.#isFound(frame));
    button.addEventListener("click", () => this.#zoom(frame));
    for (const event of ["pointerenter", "focus"]) {
      button.addEventListener(event, () => {
        this.#status.textContent = size;
        this.#figures.textContent = figures;
      });
    }
    return button;
  }

  /**
   * @param {Frame} frame
   * @returns {boolean}
   */
  #isFound(frame) {
    const found = this.#found;
    if (!found) return true;
    if (frame.group) return membersOf(frame).some((branch) => found.around.has(branch));
    return found.rows.has(frame.branch.index);
  }
}
