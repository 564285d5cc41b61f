// Which rows of a tree are shown, after folding and searching. The address holds the reader's folds.

/** @import { Branch } from "./outline.js" */
import { recallNumbers, remember } from "./address.js";
import { depthFirst, withAncestors } from "./outline.js";

/** Begins the keys of the folds that were made during a search. */
export const SEARCH_FOLDS = "found-";

export class Folding {
  /** @type {Set<Branch>} The matches and the rows around them, which show only one another. */
  #found = new Set();
  /** @type {Set<number>} */
  #folded = new Set();
  /** @type {Set<number>} Rows among those found that show all their children. */
  #opened = new Set();

  /**
   * With `matches`, only those and the rows around them are shown, until one is unfolded.
   * @param {string} id The table's.
   * @param {Branch} root
   * @param {Branch[]} [matches]
   */
  constructor(id, root, matches) {
    this.key = matches ? SEARCH_FOLDS + id : id;
    this.root = root;
    if (matches) this.#found = withAncestors([root, ...matches]);
  }

  /** @type {(branch: Branch) => boolean} */
  isOpen = (branch) => this.#childrenOf(branch).length > 0;

  /** @param {Branch} branch */
  toggle(branch) {
    const { index } = branch;
    const wasOpen = this.isOpen(branch);
    this.#folded[wasOpen ? "add" : "delete"](index);
    this.#opened[!wasOpen && this.#found.has(branch) ? "add" : "delete"](index);
    remember(`${this.key}-folded`, [...this.#folded]);
    remember(`${this.key}-opened`, [...this.#opened]);
  }

  /** @returns {Branch[]} From top to bottom. */
  shown() {
    this.#folded = new Set(recallNumbers(`${this.key}-folded`));
    this.#opened = new Set(recallNumbers(`${this.key}-opened`));
    return depthFirst(this.root, this.#childrenOf);
  }

  /** @type {(branch: Branch) => Branch[]} */
  #childrenOf = (branch) => {
    if (this.#folded.has(branch.index)) return [];
    if (!this.#found.has(branch) || this.#opened.has(branch.index)) return branch.children;
    return branch.children.filter((child) => this.#found.has(child));
  };
}
