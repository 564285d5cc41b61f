// Links a table's rows, which come depth first, into a tree.

/** @import { Row, Table } from "./report.js" */

/**
 * @typedef {object} Branch
 * @property {number} index The row's position, or −1 for the root above the top level.
 * @property {Branch | undefined} parent
 * @property {Branch[]} children
 */

/**
 * @param {Row[]} rows
 * @returns {{ root: Branch, branches: Branch[] }}
 */
export function outline(rows) {
  /** @type {Branch} */
  const root = { index: -1, parent: undefined, children: [] };
  const ancestors = [root];
  const branches = rows.map(({ depth }, index) => {
    /** @type {Branch} */
    const branch = { index, parent: ancestors[depth], children: [] };
    ancestors[depth].children.push(branch);
    ancestors[depth + 1] = branch;
    return branch;
  });
  return { root, branches };
}

/** @type {(row: Row) => string} */
export const rowText = ({ name, remark }) => `${name} ${remark}`.trimEnd();

/** @type {(table: Table, row: number, headings: string[]) => number | undefined} */
export const valueIn = ({ rows, columns }, row, headings) =>
  rows[row].values[columns.findIndex(({ heading }) => headings.includes(heading))] ?? undefined;

/**
 * @param {Branch} top
 * @param {(branch: Branch) => Branch[]} childrenOf
 * @returns {Branch[]} Those under `top`.
 */
export function depthFirst(top, childrenOf = ({ children }) => children) {
  const [visited, pending] = [/** @type {Branch[]} */ ([]), [top]];
  for (let branch; (branch = pending.pop());) {
    if (branch !== top) visited.push(branch);
    for (const child of childrenOf(branch).toReversed()) pending.push(child);
  }
  return visited;
}

/**
 * @param {Branch[]} branches
 * @returns {Set<Branch>} Those, and all around them.
 */
export function withAncestors(branches) {
  const all = new Set(branches);
  for (const { parent } of all) if (parent) all.add(parent);
  return all;
}
