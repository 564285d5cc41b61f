// The timeline's controls: zooming, panning and picking a call.

/** @import { Scene } from "./paint.js" */
/** @import { Timeline } from "./report.js" */
/** @import { Spot } from "./tracks.js" */
import { html, onKeys, statusLine } from "./dom.js";
import { TRACK_HEIGHT, paint } from "./paint.js";
import { count, duration, matches } from "./text.js";
import { callAt, endOf, tracksOf } from "./tracks.js";

/** In nanoseconds. */
const MIN_SPAN = 20;

/** How many pixels the pointer may miss a call by. */
const REACH = 3;

export class TimelineView {
  #canvas = html("canvas");
  #box = html("div", { class: "box", tabindex: 0, role: "application", "aria-label": "Timeline" });
  #status = statusLine();
  #frameRequest = 0;

  /**
   * @param {HTMLElement} section
   * @param {Timeline} timeline
   */
  constructor(section, timeline) {
    const { labels, details } = timeline;
    const tracks = tracksOf(timeline);
    this.details = details;
    this.end = MIN_SPAN;
    let calls = 0;
    for (const track of tracks) {
      calls += track.starts.length;
      track.starts.forEach((_, call) => (this.end = Math.max(this.end, endOf(track, call))));
    }
    const isMatch = labels.map(() => true);
    /** @type {Scene} */
    this.scene = { tracks, labels, isMatch, start: 0, span: this.end, picked: undefined };

    // The canvas is only as tall as the box, and stays in view as the box scrolls.
    const height = `${(tracks.length + 1) * TRACK_HEIGHT}px`;
    this.#canvas.style.height = `min(${height}, 70vh - 2px)`;
    this.#box.append(html("div", { style: `height: ${height}` }, this.#canvas));
    this.#status.textContent = `${count(calls)} calls in ${duration(this.end / 1e9)}`;
    section.append(this.#box, this.#status, ...timeline.notes.map((note) => html("p", {}, note)));
    this.#listenToKeys();
    this.#listenToPointer();
    this.#box.addEventListener("scroll", () => this.repaint());
    new ResizeObserver(() => this.repaint()).observe(this.#canvas);
  }

  /** @param {string} query */
  search(query) {
    this.scene.isMatch = this.scene.labels.map(({ text }) => matches(text, query));
    this.repaint();
  }

  repaint() {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = requestAnimationFrame(() => {
      paint(this.#canvas, this.scene, this.#box.scrollTop);
    });
  }

  #listenToKeys() {
    const zoom = (/** @type {number} */ factor) => this.#zoom(factor, this.#centre());
    onKeys(this.#box, {
      ArrowLeft: () => this.#stepAlong(-1),
      ArrowRight: () => this.#stepAlong(1),
      ArrowUp: () => this.#stepAcross(-1),
      ArrowDown: () => this.#stepAcross(1),
      Enter: () => this.#zoomTo(this.scene.picked),
      Escape: () => this.#show(0, this.end),
      "+": () => zoom(0.5),
      "=": () => zoom(0.5),
      "-": () => zoom(2),
    });
  }

  #listenToPointer() {
    const { scene } = this;
    const canvas = this.#canvas;
    /** @type {(pixels: number) => void} */
    const pan = (pixels) => this.#show(this.#timeAt(pixels), scene.span);
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons) pan(-event.movementX);
      else this.#describe(this.#spotUnder(event) ?? scene.picked);
    });
    canvas.addEventListener("click", (event) => this.#pick(this.#spotUnder(event)));
    canvas.addEventListener("dblclick", (event) => this.#zoomTo(this.#spotUnder(event)));
    canvas.addEventListener("wheel", (event) => {
      if (event.ctrlKey) this.#zoom(1.005 ** event.deltaY, this.#timeAt(event.offsetX));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX);
      else return;
      event.preventDefault();
    });
  }

  /**
   * @param {number} x
   * @returns {number}
   */
  #timeAt(x) {
    return this.scene.start + (x / this.#canvas.clientWidth) * this.scene.span;
  }

  /**
   * @param {MouseEvent} event
   * @returns {Spot | undefined}
   */
  #spotUnder({ offsetX, offsetY }) {
    const at = Math.floor((offsetY + this.#box.scrollTop) / TRACK_HEIGHT) - 1;
    const track = this.scene.tracks[at];
    if (!track?.starts.length) return undefined;
    const [from, to] = [this.#timeAt(offsetX - REACH), this.#timeAt(offsetX + REACH)];
    const call = [this.#timeAt(offsetX), to]
      .map((time) => callAt(track, time))
      .find((call) => track.starts[call] <= to && endOf(track, call) >= from);
    return call === undefined ? undefined : { track: at, call };
  }

  /** @returns {number} The middle of what is in view of the picked call, or else of the view. */
  #centre() {
    const { tracks, picked, start, span } = this.scene;
    if (!picked) return start + span / 2;
    const track = tracks[picked.track];
    const inView = (/** @type {number} */ time) => Math.min(start + span, Math.max(start, time));
    return (inView(track.starts[picked.call]) + inView(endOf(track, picked.call))) / 2;
  }

  /** @param {number} step */
  #stepAlong(step) {
    const { tracks, picked } = this.scene;
    if (!picked) return this.#stepAcross(1);
    const call = picked.call + step;
    if (call in tracks[picked.track].starts) this.#pick({ ...picked, call });
  }

  /** @param {number} step */
  #stepAcross(step) {
    const { tracks, picked } = this.scene;
    let track = (picked?.track ?? 0) + step;
    while (tracks[track]?.starts.length === 0) track += step;
    if (tracks[track]) this.#pick({ track, call: callAt(tracks[track], this.#centre()) });
  }

  /**
   * Picks a call, and brings it into view.
   * @param {Spot | undefined} spot
   */
  #pick(spot) {
    if (!spot) return;
    const { tracks, start, span } = this.scene;
    const [from, to] = [tracks[spot.track].starts[spot.call], endOf(tracks[spot.track], spot.call)];
    this.scene.picked = spot;
    this.#show(to < start || from > start + span ? from - span / 2 : start, span);
    const top = spot.track * TRACK_HEIGHT;
    const lowest = top + 2 * TRACK_HEIGHT - this.#box.clientHeight;
    this.#box.scrollTop = Math.min(top, Math.max(lowest, this.#box.scrollTop));
    this.#describe(spot);
  }

  /** @param {Spot | undefined} spot */
  #describe(spot) {
    if (!spot) return;
    const { call } = spot;
    const track = this.scene.tracks[spot.track];
    const [length, start] = [track.durations[call], track.starts[call]].map((ns) => ns / 1e9);
    const detail = this.details[track.details[call]];
    this.#status.textContent = [
      this.scene.labels[track.labels[call]].text,
      detail && ` (${detail})`,
      track.open.includes(call) ? " [open]" : "",
      `: ${duration(length)}, at ${duration(start)} on ${track.thread}`,
    ].join("");
  }

  /** @param {Spot | undefined} spot */
  #zoomTo(spot) {
    if (!spot) return;
    const { starts, durations } = this.scene.tracks[spot.track];
    this.#show(starts[spot.call] - durations[spot.call] / 10, durations[spot.call] * 1.2);
  }

  /**
   * @param {number} factor
   * @param {number} around The time that stays in place.
   */
  #zoom(factor, around) {
    const { start, span } = this.scene;
    const allowed = Math.max(factor, MIN_SPAN / span);
    this.#show(around - (around - start) * allowed, span * allowed);
  }

  /**
   * @param {number} start
   * @param {number} span
   */
  #show(start, span) {
    this.scene.span = Math.min(this.end, Math.max(MIN_SPAN, span));
    this.scene.start = Math.min(this.end - this.scene.span, Math.max(0, start));
    this.repaint();
  }
}
