// A tree of rows to fold, sort and search.

/** @import { Branch } from "./outline.js" */
/** @import { Cell, Table } from "./report.js" */
import { focusIn, html, onKeys } from "./dom.js";
import { outline, rowText } from "./outline.js";
import { cellText, count, matches } from "./text.js";

/** Rows are put on the page this many at a time, since a profile can have a million. */
const BATCH = 500;
const MAX_INDENT = 24;

/** Stands for the names where a column's number is expected. */
const NAMES = -1;

export class TreeTable {
  #body = html("tbody");
  #more = html("button", { type: "button" });
  #nothing = html("p", { role: "status" }, "No row to show.");
  /** @type {Set<Branch>} */
  #folded = new Set();
  /** @type {Set<Branch> | undefined} The rows that match the search, and those around them. */
  #found;
  /** @type {Branch[]} */
  #shown = [];
  #limit = BATCH;

  /**
   * @param {HTMLElement} section
   * @param {Table} table
   */
  constructor(section, table) {
    this.table = table;
    this.outline = outline(table.rows);
    const headings = ["scope", ...table.columns.map(({ heading }) => heading)];
    const head = html("tr", {}, ...headings.map((text, at) => this.#heading(text, at + NAMES)));
    const label = section.querySelector("h2")?.textContent ?? "";
    const grid = html("table", { role: "treegrid", "aria-label": label });
    grid.append(html("thead", {}, head), this.#body);
    section.append(html("div", { class: "box" }, grid, this.#more), this.#nothing);
    section.append(...table.notes.map((note) => html("p", {}, note)));
    this.#listen();
    this.#draw();
  }

  /** @param {string} query */
  search(query) {
    this.#found = query ? new Set() : undefined;
    for (const branch of query ? this.outline.branches : []) {
      if (!matches(rowText(this.table.rows[branch.index]), query)) continue;
      for (let up = branch; up.parent && !this.#found?.has(up); up = up.parent) {
        this.#found?.add(up);
        this.#folded.delete(up);
      }
    }
    this.#limit = BATCH;
    this.#draw();
  }

  #listen() {
    const body = this.#body;
    const at = () => [...body.rows].findIndex((row) => row === document.activeElement);
    const go = (/** @type {number} */ position) => focusIn(body, body.rows[position]);
    const isOpen = () => body.rows[at()].ariaExpanded === "true";
    const toggle = () => this.#toggle(at());
    const toParent = () => go(this.#shown.findIndex((up) => up === this.#shown[at()].parent));
    onKeys(body, {
      ArrowDown: () => go(at() + 1),
      ArrowUp: () => go(at() - 1),
      ArrowLeft: () => (isOpen() ? toggle() : toParent()),
      ArrowRight: () => (isOpen() ? go(at() + 1) : toggle()),
      Home: () => go(0),
      End: () => go(body.rows.length - 1),
      Enter: toggle,
    });
    body.addEventListener("click", () => getSelection()?.isCollapsed && toggle());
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
    if (!this.#folded.delete(branch)) this.#folded.add(branch);
    this.#draw();
    focusIn(this.#body, this.#body.rows[position]);
  }

  /**
   * @param {string} text
   * @param {number} column
   * @returns {HTMLElement}
   */
  #heading(text, column) {
    const heading = html("th", { scope: "col" }, html("button", { type: "button" }, text));
    const isText = column === NAMES || this.table.columns[column].unit === "text";
    heading.addEventListener("click", () => {
      const ascending = heading.ariaSort ? heading.ariaSort === "descending" : isText;
      heading.parentElement?.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      heading.ariaSort = ascending ? "ascending" : "descending";
      this.#sort(column, ascending ? 1 : -1);
    });
    return heading;
  }

  /**
   * Sorts each row's children. Empty cells come last in either direction.
   * @param {number} column
   * @param {number} direction
   */
  #sort(column, direction) {
    const { rows } = this.table;
    /** @type {(branch: Branch) => Cell} */
    const key = ({ index }) => (column === NAMES ? rows[index].name : rows[index].cells[column]);
    const { compare } = new Intl.Collator("en", { numeric: true });
    /** @type {(a: Cell, b: Cell) => number} */
    const order = (a, b) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return direction * (typeof a === "number" ? a - Number(b) : compare(a, `${b}`));
    };
    for (const { children } of [this.outline.root, ...this.outline.branches]) {
      children.sort((a, b) => order(key(a), key(b)));
    }
    this.#draw();
  }

  #draw() {
    this.#shown = [];
    const pending = this.outline.root.children.toReversed();
    for (let branch; (branch = pending.pop());) {
      if (this.#found?.has(branch) === false) continue;
      this.#shown.push(branch);
      if (this.#folded.has(branch)) continue;
      for (const child of branch.children.toReversed()) pending.push(child);
    }
    const rows = this.#shown.slice(0, this.#limit).map((branch) => this.#row(branch));
    rows[0]?.setAttribute("tabindex", "0");
    this.#body.replaceChildren(...rows);
    const left = this.#shown.length - rows.length;
    this.#more.textContent = `Show more (${count(left)} left)`;
    this.#more.hidden = left === 0;
    this.#nothing.hidden = rows.length > 0;
  }

  /**
   * @param {Branch} branch
   * @returns {HTMLElement}
   */
  #row(branch) {
    const row = this.table.rows[branch.index];
    const style = `--indent: ${Math.min(row.depth, MAX_INDENT)}`;
    const remark = html("span", { class: "remark" }, `  ${row.remark}`);
    const element = html("tr", { tabindex: -1, class: row.tone, "aria-level": row.depth + 1 });
    element.append(html("td", { style, title: rowText(row) }, row.name, remark));
    this.table.columns.forEach(({ heading, unit }, column) => {
      const cell = row.cells[column];
      const bar = { class: "bar", style: `--share: ${100 * Number(cell)}%` };
      element.append(html("td", heading === "share" ? bar : {}, cellText(cell, unit)));
    });
    if (branch.children.length) element.ariaExpanded = `${!this.#folded.has(branch)}`;
    return element;
  }
}
