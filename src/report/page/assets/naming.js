// Puts a bar of the timeline into words.

/** @import { Scene } from "./scene.js" */
/** @import { Spot } from "./tracks.js" */
import { elapsed, moment, reading } from "./text.js";
import { callDuring, isLate } from "./tracks.js";

/**
 * Such as `range (beam 3)`, `interval 5 [late]` or `compress stage of interval 5`.
 * @param {Scene} scene
 * @param {Spot} spot
 * @returns {string}
 */
export function barName(scene, spot) {
  const [track, label] = [scene.tracks[spot.track], scene.labelOf(spot)];
  const detail = scene.details[track.details[spot.call]];
  const isStage = label.isVisit && track.flows[spot.call] > 0;
  const text = isStage ? label.name : label.text;
  const name = detail.startsWith(text) ? detail : detail ? `${text} (${detail})` : text;
  if (isStage) return `${longestInside(scene, spot)} stage of ${name}`.trimStart();
  const mark = isLate(label, scene.lengthOf(spot)) ? "[late]" : label.mark;
  return mark ? `${name} ${mark}` : name;
}

/**
 * @param {Scene} scene
 * @param {Spot} stage
 * @returns {string} The name of the longest call in it, if it has one.
 */
function longestInside(scene, stage) {
  const [from, to] = scene.extentOf(stage);
  for (const track of scene.tracksBeside(stage).filter(({ isOfVisits }) => !isOfVisits)) {
    const call = callDuring(track, [from, to], (it) => track.starts[it] >= from);
    if (call !== undefined) return scene.labels[track.labels[call]].name;
  }
  return "";
}

/**
 * @param {Scene} scene
 * @param {Spot} spot
 * @returns {string}
 */
export function describeBar(scene, spot) {
  const [{ name, gauge }, length] = [scene.tracks[spot.track], scene.lengthOf(spot)];
  const precision = Math.min(scene.span / 1000, length || Infinity);
  const [from, to] = scene.extentOf(spot).map((time) => moment(time, precision));
  if (gauge) return `${name}: ${reading(gauge.values[spot.call])}, from ${from} to ${to}`;
  const { budget } = scene.labelOf(spot);
  const allowed = budget === null ? "" : ` of a budget of ${elapsed(budget)}`;
  return `${barName(scene, spot)}: ${elapsed(length)}${allowed}, at ${from} on ${name}`;
}
