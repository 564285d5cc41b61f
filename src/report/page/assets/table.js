// A tree of rows to fold, sort, search and pick from.

/** @import { Branch } from "./outline.js" */
/** @import { Table } from "./report.js" */
import { focusIn, html, onKeys, onResize, paragraphs, scrollInside } from "./dom.js";
import { fitTable } from "./fitting.js";
import { Folding } from "./folding.js";
import { depthFirst, outline, rowText, withAncestors } from "./outline.js";
import { matchingRows } from "./search.js";
import { Headings } from "./sorting.js";
import { count } from "./text.js";

/** Rows are put on the page this many at a time, since a profile can have a million. */
const BATCH = 500;
const MAX_INDENT = 24;

/**
 * What a row leads to. Each function gets the row's position.
 * @typedef {object} Leads
 * @property {(index: number) => void} [pick]
 * @property {(row: Element) => void} [afterInput] Follows each click and key in a row.
 * @property {(index: number) => (() => void) | undefined} [linkOf] What goes to the row's call, if
 *   the timeline has it.
 * @property {string[]} [callHeadings] The columns whose cells are links to that call.
 */

export class TreeTable {
  #body = html("tbody");
  #more = html("button", { type: "button" });
  #box = html("div", { class: "box" });
  #nothing = html("p", { role: "status" });
  /** @type {Branch[]} */
  #shown = [];
  /** @type {Set<number>} */
  #matches = new Set();
  #limit = BATCH;
  #picked = -1;

  /**
   * @param {HTMLElement} section
   * @param {Table} table
   * @param {Leads} leads
   */
  constructor(section, table, leads = {}) {
    this.table = table;
    this.leads = leads;
    this.outline = outline(table.rows);
    this.id = section.id;
    this.folding = new Folding(this.id, this.outline.root);
    this.headings = new Headings(table, `${section.id}-sort`, () => this.restore());
    const label = section.firstElementChild?.textContent ?? "";
    const style = `--figures: ${table.columns.length}`;
    const grid = html("table", { role: "treegrid", "aria-label": label, style });
    grid.append(html("thead", {}, this.headings.element), this.#body);
    section.append(...paragraphs(table.title ? [table.title] : []));
    this.#box.append(grid, this.#more);
    section.append(this.#box, this.#nothing, ...paragraphs(table.notes));
    this.#nothing.textContent = table.rows.length ? "No row to show." : table.ifEmpty;
    this.#listen();
    onResize(section, () => fitTable(this.#box, true));
  }

  restore() {
    this.headings.sort([this.outline.root, ...this.outline.branches]);
    this.#draw();
  }

  /**
   * @param {string} query
   * @param {Set<number>} [rows] Those that match, if the table alone cannot tell.
   */
  search(query, rows) {
    const { root, branches } = this.outline;
    this.#matches = query ? (rows ?? matchingRows(this.table.rows, query)) : new Set();
    const matches = [...this.#matches].map((index) => branches[index]);
    this.folding = new Folding(this.id, root, query ? matches : undefined);
    this.#limit = BATCH;
    this.#draw();
  }

  /** @returns {Branch[]} From the top down, with those that are folded away. */
  matches() {
    return depthFirst(this.outline.root).filter(({ index }) => this.#matches.has(index));
  }

  /** @param {number} index */
  mark(index) {
    this.#picked = index;
    [...this.#body.rows].forEach((row, at) => {
      row.ariaSelected = this.#shown[at].index === index ? "true" : null;
    });
  }

  /**
   * Scrolls the table, and not the page, to the marked row.
   * @returns {Element | undefined} That row, unless it is folded away.
   */
  scrollToMarked() {
    const position = this.#shown.findIndex(({ index }) => index === this.#picked);
    if (position >= this.#limit) {
      this.#limit = position + BATCH;
      this.#draw();
    }
    scrollInside(this.#box, this.#body.rows[position]);
    return this.#body.rows[position];
  }

  /**
   * Picks a row, unfolds those around it and scrolls there.
   * @param {Branch} branch
   */
  visit(branch) {
    for (const around of withAncestors(branch.parent ? [branch.parent] : [])) {
      if (!this.folding.isOpen(around)) this.folding.toggle(around);
    }
    this.#picked = branch.index;
    this.#draw();
    this.leads.pick?.(branch.index);
    this.scrollIntoView();
  }

  /** Scrolls the page to the marked row, and to what follows the table if there is room for both. */
  scrollIntoView() {
    this.#box.nextElementSibling?.scrollIntoView({ block: "nearest" });
    this.scrollToMarked()?.scrollIntoView({ block: "nearest" });
  }

  #listen() {
    const body = this.#body;
    const at = () => [...body.rows].findIndex((row) => row === document.activeElement);
    const go = (/** @type {number} */ position) => focusIn(body, body.rows[position]);
    const isOpen = () => this.folding.isOpen(this.#shown[at()]);
    const toggle = () => this.#toggle(at());
    const showCall = () => this.leads.linkOf?.(this.#shown[at()].index)?.();
    const toParent = () => go(this.#shown.findIndex((up) => up === this.#shown[at()].parent));
    onKeys(body, {
      ArrowDown: () => go(at() + 1),
      ArrowUp: () => go(at() - 1),
      ArrowLeft: () => (isOpen() ? toggle() : toParent()),
      ArrowRight: () => (isOpen() ? go(at() + 1) : toggle()),
      Home: () => go(0),
      End: () => go(body.rows.length - 1),
      Enter: () => (this.#shown[at()].children.length ? toggle() : showCall()),
      l: showCall,
    });
    body.addEventListener("focusin", () => this.leads.pick?.(this.#shown[at()].index));
    body.addEventListener("click", ({ target }) => {
      if (!(target instanceof Element) || at() < 0) return;
      // The text of a name unfolds but never folds, so that a double click can select it.
      const toggles = isOpen()
        ? target.matches("td:first-child")
        : target.closest("td:first-child");
      if (target.matches(".link")) showCall();
      else if (toggles && getSelection()?.isCollapsed) toggle();
    });
    // A press must not move the rows, or its click would miss.
    for (const event of ["click", "keydown"]) {
      body.addEventListener(event, () => {
        if (at() < 0) return;
        this.mark(this.#shown[at()].index);
        this.leads.afterInput?.(body.rows[at()]);
      });
    }
    this.#more.addEventListener("click", () => {
      const firstNew = this.#limit;
      this.#limit += BATCH;
      this.#draw();
      go(firstNew);
    });
  }

  /** @param {number} position */
  #toggle(position) {
    const branch = this.#shown[position];
    if (!branch?.children.length) return;
    this.folding.toggle(branch);
    this.#draw();
    focusIn(this.#body, this.#body.rows[position]);
  }

  #draw() {
    this.#shown = this.folding.shown();
    const rows = this.#shown.slice(0, this.#limit).map((branch) => this.#row(branch));
    rows[0]?.setAttribute("tabindex", "0");
    this.#body.replaceChildren(...rows);
    this.mark(this.#picked);
    const left = this.#shown.length - rows.length;
    this.#more.textContent = `Show more (${count(left)} left)`;
    this.#more.hidden = left === 0;
    this.#nothing.hidden = rows.length > 0;
    fitTable(this.#box, false);
  }

  /**
   * @param {Branch} branch
   * @returns {HTMLElement}
   */
  #row(branch) {
    const row = this.table.rows[branch.index];
    const style = `--indent: ${Math.min(row.depth, MAX_INDENT)}; --letters: ${rowText(row).length}`;
    const element = html("tr", {
      tabindex: -1,
      class: row.tone,
      "aria-level": row.depth + 1,
      style,
    });
    const name = html("span", {}, row.name, html("span", { class: "remark" }, `  ${row.remark}`));
    element.append(html("td", { title: rowText(row) }, name));
    this.table.columns.forEach(({ heading, isText }, column) => {
      const cell = html("td", { "data-heading": heading }, row.cells[column]);
      cell.classList.toggle("text", isText);
      const isOfCall = this.leads.callHeadings?.includes(heading);
      if (isOfCall && this.leads.linkOf?.(branch.index)) cell.classList.add("link");
      if (heading === "share") cell.style.setProperty("--share", `${row.values[column] ?? 0}`);
      element.append(cell);
    });
    if (branch.children.length) element.ariaExpanded = `${this.folding.isOpen(branch)}`;
    return element;
  }
}
