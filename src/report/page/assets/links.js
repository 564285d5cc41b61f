// Finds the calls that cells of the tables stand for. The timeline may lack any of them.

/** @import { Incident, Report, Table } from "./report.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Extent, Spot } from "./tracks.js" */
import { valueIn } from "./outline.js";
import { callAt, endOf } from "./tracks.js";

/** The nanoseconds by which two conversions of one time from ticks can differ. */
const ROUNDING = 2;

/** Files with different clocks are summed in the ticks of one, which can cost this much of a time. */
const RESCALING = 1e-4;

/** The tree has one of these. */
export const LONGEST = ["longest", "max"];

/** @typedef {{ spot: Spot, sentence: string, stretch: Extent }} PlacedIncident */

/**
 * @param {Scene} scene
 * @param {Report} report
 * @returns {(PlacedIncident | undefined)[]} One for each row of the overruns.
 */
export function placeIncidents(scene, { incidents, overruns }) {
  return incidents.map((incident, at) => {
    const { start, duration, budget } = incident;
    const spot = callOfIncident(scene, incident);
    const sentence = overruns?.rows[at].name ?? "";
    return spot && { spot, sentence, stretch: [start - budget, start + duration] };
  });
}

/**
 * A call is known by its end, since a reset can cut off the start of an incident.
 * @param {Scene} scene
 * @param {Incident} incident
 * @returns {Spot | undefined} Its first call.
 */
function callOfIncident(scene, { row, start, duration }) {
  for (const [track, searched] of scene.tracks.entries()) {
    const call = callAt(searched, start + ROUNDING);
    const endsWithIt = Math.abs(endOf(searched, call) - start - duration) <= ROUNDING;
    if (endsWithIt && row !== null && scene.labels[searched.labels[call]]?.row === row) {
      return { track, call };
    }
  }
  return undefined;
}

/**
 * @param {Scene} scene
 * @param {Table} tree
 * @returns {Map<number, Spot>} For each row, the call that took as long as the tree says.
 */
export function longestCalls(scene, tree) {
  const wanted = scene.labels.map(({ row }) =>
    row === null ? NaN : 1e9 * (valueIn(tree, row, LONGEST) ?? NaN),
  );
  /** @type {Map<number, Spot>} */
  const found = new Map();
  scene.tracks.forEach(({ labels, durations }, track) => {
    labels.forEach((label, call) => {
      const miss = Math.abs(durations[call] - wanted[label]);
      if (!(miss <= ROUNDING + RESCALING * wanted[label])) return;
      const row = scene.labels[label].row ?? -1;
      const rival = found.get(row);
      if (!rival || miss < Math.abs(scene.lengthOf(rival) - wanted[label])) {
        found.set(row, { track, call });
      }
    });
  });
  return found;
}
