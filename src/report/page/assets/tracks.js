// A trace as rows of calls that can be searched by time. Times are in nanoseconds.

/** @import { Label, Lane, Timeline } from "./report.js" */
import { reading } from "./text.js";

/**
 * One row of the timeline. A heading is a row with no calls, and a gauge's calls are its readings.
 * @typedef {Lane & TrackParts} Track
 * @typedef {object} TrackParts
 * @property {string} name Of its thread or gauge.
 * @property {number} thread The same for tracks whose calls can enclose one another.
 * @property {boolean} isOfVisits Whether it shows work done for calls elsewhere.
 * @property {Float64Array} starts
 * @property {{ values: number[], least: number, most: number }} [gauge]
 * @property {Subset} late The calls that passed their budget.
 * @property {Subset} [matches] Set during a search.
 */

/** @typedef {{ calls: number[], starts: Float64Array }} Subset Some of a track's calls. */

/** @typedef {{ track: number, call: number }} Spot */

/** @typedef {[from: number, to: number]} Extent */

/** @type {(label: Label, duration: number) => boolean} */
export const isLate = ({ budget, mark }, duration) => duration > (budget ?? Infinity) && !mark;

/** @type {Lane} */
const NO_CALLS = { steps: [], durations: [], labels: [], details: [], flows: [] };

/**
 * @param {Timeline} timeline
 * @returns {{ tracks: Track[], first: number, end: number }} With the time that they cover.
 */
export function tracksOf({ labels, threads, gauges, excerpt }) {
  /** @type {(name: string, lane: Lane, thread?: number) => Track} */
  const trackOf = (name, lane, thread = -1) => {
    let start = 0;
    const starts = new Float64Array(lane.steps).map((step) => (start += step));
    const isOfVisits = labels[lane.labels[0]]?.isVisit ?? false;
    const track = { ...lane, name, thread, isOfVisits, starts };
    const late = subset(track, (call) => isLate(labels[lane.labels[call]], lane.durations[call]));
    return { ...track, late };
  };
  const tracks = threads.flatMap(({ name, lanes }, thread) =>
    [NO_CALLS, ...lanes].map((lane) => trackOf(name, lane, thread)),
  );
  let [first, end] = [Infinity, 0];
  for (const track of tracks) {
    first = Math.min(first, track.starts[0] ?? Infinity);
    track.starts.forEach((_, call) => (end = Math.max(end, endOf(track, call))));
  }
  if (excerpt && first <= end) {
    [first, end] = [Math.max(first, excerpt.from ?? 0), Math.min(end, excerpt.to ?? Infinity)];
  } else {
    const lastReadings = gauges.map(({ steps }) => steps.reduce((a, b) => a + b));
    [first, end] = [0, lastReadings.reduce((a, b) => Math.max(a, b), end)];
  }
  for (const { name, steps, values } of gauges) {
    const track = trackOf(name, { ...NO_CALLS, steps });
    track.durations = [...steps.slice(1), Math.max(0, end - track.starts[steps.length - 1])];
    const least = values.reduce((a, b) => Math.min(a, b));
    track.gauge = { values, least, most: values.reduce((a, b) => Math.max(a, b)) };
    tracks.push(
      trackOf(`${name}, from ${reading(least)} to ${reading(track.gauge.most)}`, NO_CALLS),
      track,
    );
  }
  return { tracks, first, end };
}

/**
 * @param {Pick<Track, "labels" | "starts">} track
 * @param {(call: number) => boolean} test
 * @returns {Subset}
 */
export function subset({ labels, starts }, test) {
  /** @type {number[]} */
  const calls = [];
  labels.forEach((_, call) => test(call) && calls.push(call));
  return { calls, starts: new Float64Array(calls).map((call) => starts[call]) };
}

/** @type {(track: Track, call: number) => number} */
export const endOf = (track, call) => track.starts[call] + track.durations[call];

/**
 * The last call that starts by `time`, or else the first.
 * @param {{ starts: Float64Array }} calls
 * @param {number} time
 * @returns {number}
 */
export function callAt({ starts }, time) {
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (starts[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * @param {Track} track
 * @param {Extent} time
 * @param {(call: number) => boolean} test
 * @returns {number | undefined} Of the calls that pass, the one that covers the most of that time.
 */
export function callDuring(track, [from, to], test) {
  /** @type {number | undefined} */
  let best;
  for (let call = callAt(track, from), most = -1; track.starts[call] <= to; call++) {
    const shared = Math.min(to, endOf(track, call)) - Math.max(from, track.starts[call]);
    const onlyTouches = shared === 0 && track.durations[call] > 0 && from < to;
    if (shared > most && !onlyTouches && test(call)) [best, most] = [call, shared];
  }
  return best;
}

/**
 * @param {Track[]} tracks
 * @param {(track: Track) => number[]} callsOf
 * @returns {Spot[]} In the order that they start.
 */
export function spotsIn(tracks, callsOf) {
  const spots = tracks.flatMap((it, track) => callsOf(it).map((call) => ({ track, call })));
  return spots.sort((a, b) => tracks[a.track].starts[a.call] - tracks[b.track].starts[b.call]);
}

/** @type {(tracks: Track[], test: (track: Track, call: number) => boolean) => Spot[]} */
export const callsWhere = (tracks, test) =>
  spotsIn(tracks, (track) => subset(track, (call) => test(track, call)).calls);
