// A table's headings, and the order of rows that they choose.

/** @import { Branch } from "./outline.js" */
/** @import { Table } from "./report.js" */
import { recall, remember } from "./address.js";
import { html, moveByArrows } from "./dom.js";

const { compare: compareTexts } = new Intl.Collator("en", { numeric: true });

export class Headings {
  element = html("tr");

  /**
   * @param {Table} table
   * @param {string} key Where the address holds the order: `self`, or `-self` for descending.
   * @param {() => void} onChange
   */
  constructor(table, key, onChange) {
    this.rows = table.rows;
    this.key = key;
    const columns = [{ heading: table.nameHeading, isText: true }, ...table.columns];
    const headings = columns.map(({ heading }) => heading);
    /** What the address calls each column. Two can have one heading. */
    this.names = headings.map((it, at) => (headings.indexOf(it) < at ? `${it}${at}` : it));
    for (const [at, { heading, isText }] of columns.entries()) {
      const button = html("button", { type: "button", tabindex: at === 0 ? 0 : -1 }, heading);
      const cell = html("th", { scope: "col", class: isText ? "text" : "" }, button);
      cell.addEventListener("click", () => {
        const ascending = cell.ariaSort ? cell.ariaSort === "descending" : isText;
        remember(key, `${ascending ? "" : "-"}${this.names[at]}`);
        onChange();
      });
      this.element.append(cell);
    }
    moveByArrows(this.element, () => [...this.element.querySelectorAll("button")]);
  }

  /**
   * Sorts the children of each branch as the address says. Empty cells come last in either direction.
   * @param {Branch[]} branches
   */
  sort(branches) {
    const wanted = recall(this.key);
    const direction = wanted.startsWith("-") ? -1 : 1;
    const column = this.names.indexOf(wanted.replace(/^-/, ""));
    [...this.element.cells].forEach((cell, at) => {
      cell.ariaSort = at !== column ? null : direction > 0 ? "ascending" : "descending";
    });
    /** @type {(branch: Branch) => string | number | null} */
    const key = ({ index }) => {
      if (column < 0) return null;
      const { name, cells, values } = this.rows[index];
      return column === 0 ? name : (values[column - 1] ?? (cells[column - 1] || null));
    };
    /** @type {(a: ReturnType<key>, b: ReturnType<key>) => number} */
    const order = (a, b) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      if (typeof a === "string" && typeof b === "string") return direction * compareTexts(a, b);
      // Among numbers, a word such as `vast` stands for one that is too large to print.
      const [left, right] = [a, b].map((it) => (typeof it === "string" ? Infinity : it));
      return direction * (left - right);
    };
    for (const { children } of branches) {
      children.sort((a, b) => order(key(a), key(b)) || a.index - b.index);
    }
  }
}
