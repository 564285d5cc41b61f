// Paints the visible part of the timeline, with about one rectangle to a pixel however many calls.

/** @import { Scene } from "./scene.js" */
/** @import { Spot, Track } from "./tracks.js" */
import { timeUnit } from "./text.js";
import { callAt, endOf } from "./tracks.js";

// In pixels.
export const TRACK_HEIGHT = 20;
const PIXELS_PER_TICK = 110;
const MIN_LABEL_WIDTH = 24;
const MIN_MARK_WIDTH = 3;

const COLOURS = ["paper", "dim", "rule", "faint", "accent", "worse", "on-frame", "ink"];

/** Paints one picture. */
export class Painter {
  /** @type {Record<string, string>} */
  #colours = {};

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Scene} scene
   * @param {number} scrolled Pixels of tracks above the top.
   */
  constructor(pen, scene, scrolled) {
    const { canvas } = pen;
    this.pen = pen;
    this.scene = scene;
    this.scrolled = scrolled;
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    // Only a real property resolves `light-dark()`.
    for (const name of COLOURS) {
      canvas.style.color = `var(--${name})`;
      this.#colours[name] = getComputedStyle(canvas).color;
    }
  }

  paint() {
    const first = Math.floor(this.scrolled / TRACK_HEIGHT);
    const end = first + this.pen.canvas.clientHeight / TRACK_HEIGHT + 1;
    this.scene.tracks.slice(first, end).forEach((track, at) => {
      const top = this.#top(first + at);
      if (track.starts.length === 0) this.#write(track.name, 4, top, "ink");
      else if (track.gauge) this.#gauge(track, track.gauge, top);
      else this.#calls(track, top);
    });
    this.#picked();
    this.#axis();
  }

  /** @type {(track: number) => number} */
  #top = (track) => (track + 1) * TRACK_HEIGHT - this.scrolled;

  /**
   * Where a call begins and ends, kept near the canvas because huge rectangles lose precision.
   * @type {(track: Track, call: number) => number[]}
   */
  #edges = (track, call) =>
    [track.starts[call], endOf(track, call)].map((time) => {
      const x = ((time - this.scene.start) / this.scene.span) * this.width;
      return Math.min(this.width + 4, Math.max(-4, x));
    });

  /** @type {(text: string, x: number, top: number, colour: string) => void} */
  #write = (text, x, top, colour) => {
    this.pen.fillStyle = this.#colours[colour];
    this.pen.fillText(text, x, top + TRACK_HEIGHT / 2);
  };

  /**
   * Visits the calls in view, and passes over those that a later one in the same pixel would cover.
   * @param {{ starts: Float64Array }} calls
   * @param {(at: number, next: number) => void} visit
   */
  #eachPixel(calls, visit) {
    const { start, span } = this.scene;
    for (let at = callAt(calls, start), next; calls.starts[at] <= start + span; at = next) {
      next = Math.max(at + 1, callAt(calls, calls.starts[at] + span / this.width));
      visit(at, next);
    }
  }

  /**
   * Matches and late calls are painted last, so that a rare one shows among thousands.
   * @param {Track} track
   * @param {number} top
   */
  #calls(track, top) {
    const { matches, late } = track;
    this.#eachPixel(track, (call) => this.#call(track, call, top, matches ? "dimmed" : "plain"));
    if (matches)
      this.#eachPixel(matches, (at) => this.#call(track, matches.calls[at], top, "match"));
    this.pen.fillStyle = this.#colours.worse;
    this.#eachPixel(late, (at) => {
      const [left, right] = this.#edges(track, late.calls[at]);
      this.pen.fillRect(left, top + TRACK_HEIGHT - 4, Math.max(MIN_MARK_WIDTH, right - left), 3);
    });
  }

  /**
   * @param {Track} track
   * @param {number} call
   * @param {number} top
   * @param {"plain" | "dimmed" | "match"} style
   */
  #call(track, call, top, style) {
    const { pen } = this;
    const [left, right] = this.#edges(track, call);
    const { text, hue, kind } = this.scene.labels[track.labels[call]];
    const isGrey = style === "dimmed" || (style === "plain" && kind === "wait");
    const isMark = style === "match" && right - left < 2 * MIN_MARK_WIDTH;
    const colour = `hsl(${hue} ${kind === "visit" ? "45% 82%" : "60% 74%"})`;
    pen.fillStyle = isGrey ? this.#colours.dim : isMark ? this.#colours.accent : colour;
    pen.fillRect(
      left,
      top,
      Math.max(isMark ? MIN_MARK_WIDTH : 1, right - left - 0.5),
      TRACK_HEIGHT - 1,
    );
    if (right - left <= MIN_LABEL_WIDTH) return;
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left - 2, TRACK_HEIGHT);
    pen.clip();
    const label = `${text} ${this.scene.details[track.details[call]]}`.slice(0, 400);
    this.#write(label, Math.max(0, left) + 3, top, isGrey ? "faint" : "on-frame");
    pen.restore();
  }

  /**
   * Each pixel shows the greatest of its readings.
   * @param {Track} track
   * @param {NonNullable<Track["gauge"]>} gauge
   * @param {number} top
   */
  #gauge(track, { values, least, most }, top) {
    const floor = Math.min(0, least);
    this.pen.fillStyle = this.#colours.faint;
    this.#eachPixel(track, (at, next) => {
      const [left, right] = this.#edges(track, at);
      const value = values.slice(at, next).reduce((a, b) => Math.max(a, b));
      const height = 1 + ((TRACK_HEIGHT - 3) * (value - floor)) / (most - floor || 1);
      this.pen.fillRect(left, top + TRACK_HEIGHT - 1 - height, Math.max(1, right - left), height);
    });
  }

  /** Outlines the picked call, and joins the stages of its flow. */
  #picked() {
    const { pen, scene } = this;
    const edges = (/** @type {Spot} */ it) => this.#edges(scene.tracks[it.track], it.call);
    const middle = (/** @type {Spot} */ it) => this.#top(it.track) + TRACK_HEIGHT / 2;
    pen.beginPath();
    for (const spot of scene.picked ? [scene.picked, ...scene.stages] : []) {
      const [left, right] = edges(spot);
      pen.rect(left, this.#top(spot.track) + 1, right - left, TRACK_HEIGHT - 3);
    }
    scene.stages.slice(1).forEach((to, at) => {
      pen.moveTo(edges(scene.stages[at])[1], middle(scene.stages[at]));
      pen.lineTo(edges(to)[0], middle(to));
    });
    pen.strokeStyle = this.#colours.accent;
    pen.lineWidth = 2;
    pen.stroke();
  }

  #axis() {
    const { pen, width } = this;
    const { start, span } = this.scene;
    pen.fillStyle = this.#colours.paper;
    pen.fillRect(0, 0, width, TRACK_HEIGHT);

    const least = (span * PIXELS_PER_TICK) / width;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
    const [scale, unit] = timeUnit((start + span) / 1e9);
    const decimals = Math.max(0, -Math.floor(Math.log10((step / 1e9) * scale) + 1e-9));
    for (let tick = 0; tick <= width / PIXELS_PER_TICK; tick++) {
      const time = (Math.ceil(start / step) + tick) * step;
      const x = ((time - start) / span) * width;
      pen.fillStyle = this.#colours.rule;
      pen.fillRect(x, 0, 1, TRACK_HEIGHT);
      this.#write(`${((time / 1e9) * scale).toFixed(decimals)} ${unit}`, x + 4, 0, "ink");
    }
  }
}
