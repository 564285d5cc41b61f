// What the timeline shows: a stretch of time, and the call that is picked. Times are in nanoseconds.

/** @import { Label, Timeline } from "./report.js" */
/** @import { Extent, Spot, Track } from "./tracks.js" */
import { counted, elapsed } from "./text.js";
import { callAt, callsWhere, endOf, spotsIn, subset, tracksOf } from "./tracks.js";

const MIN_SPAN = 20;

export class Scene {
  /** @type {Spot | undefined} */
  picked;
  /** @type {Spot | undefined} The call from which the reader has gone up or down to the picked one. */
  anchor;
  /** @type {Spot[]} Of the flow that the anchor belongs to. */
  stages = [];
  /** @type {Extent[] | undefined} Earliest first, if calls are known only at these times. */
  known;
  /** @type {Map<number, Track[]>} */
  #threads;

  /** @param {Timeline} timeline */
  constructor(timeline) {
    const { tracks, first, end } = tracksOf(timeline);
    this.labels = timeline.labels;
    this.details = timeline.details;
    this.tracks = tracks;
    this.#threads = Map.groupBy(tracks, ({ thread }) => thread);
    this.start = this.first = first;
    this.span = this.whole = Math.max(end - first, MIN_SPAN);
    const calls = tracks.reduce((sum, it) => sum + (it.isOfVisits ? 0 : it.labels.length), 0);
    this.summary = `${counted(calls, "call")} in ${elapsed(this.whole)}`;
  }

  /** @type {(spot: Spot) => number} */
  startOf = ({ track, call }) => this.tracks[track].starts[call];

  /** @type {(spot: Spot) => number} */
  lengthOf = ({ track, call }) => this.tracks[track].durations[call];

  /** @type {(spot: Spot) => Extent} */
  extentOf = (spot) => [this.startOf(spot), this.startOf(spot) + this.lengthOf(spot)];

  /** @type {(spot: Spot) => Label} Not for a gauge's reading. */
  labelOf = ({ track, call }) => this.labels[this.tracks[track].labels[call]];

  /** @type {(spot: Spot) => Track[]} Those of its thread. */
  tracksBeside = ({ track }) => this.#threads.get(this.tracks[track].thread) ?? [];

  /**
   * @param {Spot | undefined} spot
   * @returns {number} The flow that it is, or is a stage of, or is inside a stage of; or else 0.
   */
  flowOf(spot) {
    if (!spot) return 0;
    const [own, [from, to]] = [this.tracks[spot.track].flows[spot.call], this.extentOf(spot)];
    if (own) return own;
    for (const track of this.tracksBeside(spot).toReversed()) {
      const stage = callAt(track, from);
      const encloses = track.starts[stage] <= from && to <= endOf(track, stage);
      if (encloses && track.flows[stage]) return track.flows[stage];
    }
    return 0;
  }

  /**
   * @param {number} start
   * @param {number} span
   */
  show(start, span) {
    this.span = Math.min(this.whole, Math.max(MIN_SPAN, span));
    this.start = Math.min(this.first + this.whole - this.span, Math.max(this.first, start));
  }

  /**
   * @param {number} factor
   * @param {number} around The time that stays in place.
   */
  zoom(factor, around = this.centre()) {
    const allowed = Math.max(factor, MIN_SPAN / this.span);
    this.show(around - (around - this.start) * allowed, this.span * allowed);
  }

  /**
   * Picks a call, and pans to it if it is out of view.
   * @param {Spot | undefined} spot
   * @param {Spot | undefined} anchor
   */
  pick(spot, anchor = spot) {
    this.picked = spot;
    this.anchor = anchor;
    const flow = this.flowOf(anchor);
    const stagesIn = (/** @type {Track} */ it) =>
      flow && it.isOfVisits ? subset(it, (call) => it.flows[call] === flow).calls : [];
    this.stages = spotsIn(this.tracks, stagesIn);
    if (!spot) return;
    const from = this.startOf(spot);
    const isOutside = from + this.lengthOf(spot) < this.start || from > this.start + this.span;
    if (isOutside) this.show(from - this.span / 2, this.span);
  }

  /** @returns {number} The middle of what is in view of the picked call, or else of the view. */
  centre() {
    const { picked, start, span } = this;
    if (!picked) return start + span / 2;
    const inView = (/** @type {number} */ time) => Math.min(start + span, Math.max(start, time));
    const from = this.startOf(picked);
    return (inView(from) + inView(from + this.lengthOf(picked))) / 2;
  }

  /**
   * @param {number} at A track's position.
   * @param {number} time
   * @param {number} reach By how much the time may miss a call.
   * @returns {Spot | undefined} A match of the search, if one is within reach.
   */
  spotAt(at, time, reach) {
    const track = this.tracks[at];
    if (!track) return undefined;
    const { matches } = track;
    const times = [time, time + reach];
    const call = [
      ...(matches ? times.map((it) => matches.calls[callAt(matches, it)]) : []),
      ...times.map((it) => callAt(track, it)),
    ].find((it) => track.starts[it] <= time + reach && endOf(track, it) >= time - reach);
    return call === undefined ? undefined : { track: at, call };
  }

  /**
   * @param {number} row A position in the tree.
   * @returns {Spot[]}
   */
  callsOf(row) {
    const isOfRow = this.labels.map((label) => label.row === row);
    return callsWhere(this.tracks, ({ labels }, call) => isOfRow[labels[call]]);
  }
}
