// Where the arrow keys go on the timeline.

/** @import { Scene } from "./scene.js" */
/** @import { Extent, Spot, Track } from "./tracks.js" */
import { callDuring } from "./tracks.js";

/**
 * @param {Scene} scene
 * @param {number} step Calls to the right.
 * @returns {Spot | undefined}
 */
export function neighbourAlong(scene, step) {
  const { tracks, picked } = scene;
  if (!picked) return neighbourAcross(scene, 1);
  const call = picked.call + step;
  return call in tracks[picked.track].starts ? { ...picked, call } : undefined;
}

/**
 * The next track's part in the scene's anchor: a stage of its flow, a call inside or around the
 * picked one, or what happened meanwhile. Tracks that had no part in it are passed over.
 * @param {Scene} scene
 * @param {number} step Tracks down.
 * @returns {Spot | undefined}
 */
export function neighbourAcross(scene, step) {
  const flow = scene.flowOf(scene.anchor);
  for (let track = (scene.picked?.track ?? 0) + step; scene.tracks[track]; track += step) {
    const isNotOfOtherFlow = (/** @type {number} */ call) =>
      !flow || [0, flow].includes(scene.flowOf({ track, call }));
    const searched = scene.tracks[track];
    const call = callDuring(searched, timeToSearch(scene, searched), isNotOfOtherFlow);
    if (call !== undefined) return { track, call };
  }
  return undefined;
}

/**
 * @param {Scene} scene
 * @param {Track} track
 * @returns {Extent}
 */
function timeToSearch(scene, { thread }) {
  /** @type {Extent} */
  const view = [scene.start, scene.start + scene.span];
  const { anchor, picked } = scene;
  if (!anchor || !picked) return view;
  const isHere = (/** @type {Spot} */ it) =>
    thread >= 0 && scene.tracks[it.track].thread === thread;
  const stage = isHere(anchor) ? undefined : scene.stages.find(isHere);
  let time = scene.extentOf(stage ?? anchor);
  if (isHere(picked)) time = narrowed(scene.extentOf(picked), time);
  return narrowed(time, view);
}

/** @type {(time: Extent, to: Extent) => Extent} What both cover, or else the first. */
function narrowed(time, to) {
  const [from, until] = [Math.max(time[0], to[0]), Math.min(time[1], to[1])];
  return from < until ? [from, until] : time;
}
