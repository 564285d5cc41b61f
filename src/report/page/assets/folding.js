// Which rows of a tree are shown, after folding and searching.

/** @import { Branch } from "./outline.js" */
import { withAncestors } from "./outline.js";

export class Folding {
  /** @type {Set<Branch>} */
  #folded = new Set();
  /** @type {Set<Branch>} Rows that show only the children which lead to a match. */
  #narrowed = new Set();
  /** @type {Set<Branch>} */
  #found = new Set();

  /**
   * With `matches`, only those and the rows around them are shown, until one is unfolded.
   * @param {Branch} root
   * @param {Branch[]} [matches]
   */
  constructor(root, matches) {
    this.root = root;
    if (!matches) return;
    this.#found = withAncestors(matches);
    this.#narrowed = new Set([root, ...[...this.#found].map(({ parent }) => parent ?? root)]);
    this.#folded = new Set(matches.filter((branch) => !this.#narrowed.has(branch)));
  }

  /** @type {(branch: Branch) => boolean} */
  isOpen = (branch) => branch.children.length > 0 && !this.#folded.has(branch);

  /** @param {Branch} branch */
  toggle(branch) {
    this.#narrowed.delete(branch);
    if (!this.#folded.delete(branch)) this.#folded.add(branch);
  }

  /** @returns {Branch[]} From top to bottom. */
  shown() {
    const [shown, pending] = [/** @type {Branch[]} */ ([]), [this.root]];
    for (let branch; (branch = pending.pop());) {
      if (branch !== this.root) shown.push(branch);
      if (this.#folded.has(branch)) continue;
      for (const child of branch.children.toReversed()) {
        if (this.#found.has(child) || !this.#narrowed.has(branch)) pending.push(child);
      }
    }
    return shown;
  }
}
