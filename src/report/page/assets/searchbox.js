// The search box, and stepping through what it finds.

import { recall, remember } from "./address.js";
import { actionButton, html } from "./dom.js";
import { queryOf } from "./search.js";
import { count, counted } from "./text.js";

/**
 * @typedef {object} Found
 * @property {number} count
 * @property {string} noun What was found, such as `call`.
 * @property {(position: number) => void} visit
 */

export class SearchBox {
  #tally = html("span", { role: "status" });
  #steps = html("span", { id: "matches", hidden: "" }, this.#tally);
  #query = "";
  /** @type {Found | undefined} */
  #found;
  /** @type {number | undefined} */
  #position;

  /**
   * @param {HTMLInputElement} input
   * @param {(query: string) => Found} search
   */
  constructor(input, search) {
    this.input = input;
    this.search = search;
    this.#steps.append(actionButton("Previous", () => this.#step(-1)));
    this.#steps.append(actionButton("Next", () => this.#step(1)));
    input.after(this.#steps);
    input.addEventListener("input", () => {
      remember("search", input.value);
      this.restore();
    });
    input.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") this.#step(shiftKey ? -1 : 1);
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === input) return;
      event.preventDefault();
      input.focus();
    });
  }

  restore() {
    if (this.input.value !== recall("search")) this.input.value = recall("search");
    const query = queryOf(this.input.value);
    if (query === this.#query) return;
    this.#query = query;
    this.#found = this.search(query);
    this.#position = undefined;
    this.#steps.hidden = query === "";
    this.#tally.textContent = counted(this.#found.count, this.#found.noun);
  }

  /** @param {number} step */
  #step(step) {
    const found = this.#found;
    if (!found?.count) return;
    const from = this.#position ?? (step > 0 ? -1 : 0);
    this.#position = (from + step + found.count) % found.count;
    this.#tally.textContent = `${count(this.#position + 1)} of ${counted(found.count, found.noun)}`;
    found.visit(this.#position);
  }
}
