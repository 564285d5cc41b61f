// A trace as rows of calls that can be searched by time. Times are in nanoseconds.

/** @import { Lane, Timeline } from "./report.js" */

/**
 * One row of the timeline. A thread's heading is a row with no calls.
 * @typedef {Lane & { thread: string, starts: Float64Array }} Track
 */

/** @typedef {{ track: number, call: number }} Spot */

/** @type {Lane} */
const NO_CALLS = { steps: [], durations: [], labels: [], details: [], open: [] };

/**
 * @param {Timeline} timeline
 * @returns {Track[]}
 */
export function tracksOf({ threads }) {
  return threads.flatMap(({ name, lanes }) =>
    [NO_CALLS, ...lanes].map((lane) => {
      let start = 0;
      const starts = Float64Array.from(lane.steps, (step) => (start += step));
      return { ...lane, thread: name, starts };
    }),
  );
}

/** @type {(track: Track, call: number) => number} */
export const endOf = (track, call) => track.starts[call] + track.durations[call];

/**
 * The last call that starts by `time`, or else the first.
 * @param {Track} track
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
