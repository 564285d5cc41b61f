// What a search has found, for the search box to count and to step through.

/** @import { Branch } from "./outline.js" */
/** @import { TreeTable } from "./table.js" */
/** @import { TimelineView } from "./timeline.js" */
/** @import { Spot, Track } from "./tracks.js" */
import { spotsIn } from "./tracks.js";

/**
 * @typedef {object} Found
 * @property {number} count
 * @property {string} noun What was found, such as `call`.
 * @property {(step: number) => number} go Visits the next or the previous, and returns its position.
 */

/**
 * @template T
 * @param {() => T[]} inOrder It is asked at each step, since a sort changes the order.
 * @param {(it: T) => void} visit
 * @returns {Found["go"]}
 */
function stepper(inOrder, visit) {
  /** @type {T | undefined} */
  let current;
  return (step) => {
    const all = inOrder();
    const from = current === undefined ? (step > 0 ? -1 : 0) : all.indexOf(current);
    const position = (from + step + all.length) % all.length;
    visit((current = all[position]));
    return position;
  };
}

/**
 * @param {TimelineView} timeline Its tracks have their matches.
 * @returns {Found}
 */
export function foundCalls(timeline) {
  const { tracks } = timeline.scene;
  /** @type {(track: Track) => number[]} */
  const callsIn = ({ matches, isOfVisits }) => (matches && !isOfVisits ? matches.calls : []);
  /** @type {Spot[] | undefined} Sorted only if the reader steps through them. */
  let spots;
  return {
    count: tracks.reduce((sum, track) => sum + callsIn(track).length, 0),
    noun: "call",
    go: stepper(
      () => (spots ??= spotsIn(tracks, callsIn)),
      (spot) => timeline.visit(spot, { isJump: false }),
    ),
  };
}

/**
 * @param {TreeTable[]} tables
 * @param {(table: TreeTable, row: Branch) => boolean} counts
 * @returns {Found}
 */
export function foundRows(tables, counts = () => true) {
  const inOrder = () => tables.flatMap((it) => it.matches().filter((row) => counts(it, row)));
  const visit = (/** @type {Branch} */ row) =>
    tables.find((it) => it.outline.branches[row.index] === row)?.visit(row);
  return { count: inOrder().length, noun: "row", go: stepper(inOrder, visit) };
}
