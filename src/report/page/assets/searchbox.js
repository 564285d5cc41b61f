// The search box, and stepping through what it finds.

/** @import { Found } from "./found.js" */
import { forget, recall, remember } from "./address.js";
import { actionButton, html } from "./dom.js";
import { SEARCH_FOLDS } from "./folding.js";
import { queryOf } from "./search.js";
import { count, counted } from "./text.js";

export class SearchBox {
  #tally = html("span", { role: "status" });
  #steps = html("span", { id: "matches", hidden: "" }, this.#tally);
  #query = "";
  /** @type {Found | undefined} */
  #found;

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
      if (queryOf(input.value) !== this.#query) forget(SEARCH_FOLDS);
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
    this.#steps.hidden = query === "";
    this.#tally.textContent = counted(this.#found.count, this.#found.noun);
  }

  /** @param {number} step */
  #step(step) {
    const found = this.#found;
    if (!found?.count) return;
    const position = found.go(step);
    this.#tally.textContent = `${count(position + 1)} of ${counted(found.count, found.noun)}`;
  }
}
