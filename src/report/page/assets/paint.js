// Paints the visible part of the timeline, with about one rectangle to a pixel however many calls.

/** @import { Scene } from "./scene.js" */
/** @import { Extent, Spot, Track } from "./tracks.js" */
import { barName } from "./naming.js";
import { timeUnit } from "./text.js";
import { callAt, endOf } from "./tracks.js";

// In pixels.
export const TRACK_HEIGHT = 20;
const PIXELS_PER_TICK = 110;
const MIN_LABEL_WIDTH = 24;
const MIN_MARK_WIDTH = 3;
const HATCH_PITCH = 8;

const COLOURS = ["paper", "dim", "rule", "faint", "accent", "late", "on-late", "on-frame", "ink"];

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
    if (this.scene.known) this.#hatchAllBut(this.scene.known);
    const first = Math.floor(this.scrolled / TRACK_HEIGHT);
    const end = first + this.pen.canvas.clientHeight / TRACK_HEIGHT + 1;
    this.scene.tracks.slice(first, end).forEach((track, at) => {
      const top = this.#top(first + at);
      if (track.starts.length === 0) this.#write(track.name, 4, top, "ink");
      else if (track.gauge) this.#gauge(track, track.gauge, top);
      else this.#calls(first + at, top);
    });
    this.#picked();
    this.#axis();
  }

  /** @type {(track: number) => number} */
  #top = (track) => (track + 1) * TRACK_HEIGHT - this.scrolled;

  /**
   * It is kept near the canvas, because huge rectangles lose precision.
   * @type {(time: number) => number}
   */
  #x = (time) => {
    const x = ((time - this.scene.start) / this.scene.span) * this.width;
    return Math.min(this.width + 4, Math.max(-4, x));
  };

  /** @type {(track: Track, call: number) => number[]} */
  #edges = (track, call) => [this.#x(track.starts[call]), this.#x(endOf(track, call))];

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

  /** @param {Extent[]} known */
  #hatchAllBut(known) {
    const { pen, width } = this;
    const height = pen.canvas.clientHeight;
    pen.beginPath();
    for (let x = 0; x < width + height; x += HATCH_PITCH) {
      pen.moveTo(x, 0);
      pen.lineTo(x - height, height);
    }
    pen.strokeStyle = this.#colours.dim;
    pen.stroke();
    for (const [left, right] of known.map((times) => times.map(this.#x))) {
      pen.clearRect(left, 0, right - left, height);
    }
  }

  /**
   * Matches and late calls are painted last, so that a rare one shows among thousands.
   * @param {number} track
   * @param {number} top
   */
  #calls(track, top) {
    const all = this.scene.tracks[track];
    const { matches, late } = all;
    const [lateCalls, found] = [late, matches].map((it) => it?.calls ?? []);
    this.#eachPixel(all, (call) => this.#call({ track, call }, top, matches ? "dimmed" : "plain"));
    if (matches) {
      this.#eachPixel(matches, (at) => this.#call({ track, call: found[at] }, top, "match"));
    }
    this.#eachPixel(late, (at) => {
      const call = lateCalls[at];
      const isDimmed = matches && found[callAt(matches, all.starts[call])] !== call;
      if (!isDimmed) this.#call({ track, call }, top, "late");
    });
  }

  /**
   * @param {Spot} spot
   * @param {number} top
   * @param {"plain" | "dimmed" | "match" | "late"} style
   */
  #call(spot, top, style) {
    const { pen, scene } = this;
    const [left, right] = this.#edges(scene.tracks[spot.track], spot.call);
    const { hue, isWait, isVisit } = scene.labelOf(spot);
    const isGrey = style === "dimmed" || (style === "plain" && isWait);
    const isMark = style === "match" && right - left < 2 * MIN_MARK_WIDTH;
    const [fill, ink] =
      style === "late"
        ? ["late", "on-late"]
        : isGrey
          ? ["dim", "faint"]
          : [isMark ? "accent" : "", "on-frame"];
    pen.fillStyle = this.#colours[fill] ?? `hsl(${hue} ${isVisit ? "45% 82%" : "60% 74%"})`;
    const least = isMark || style === "late" ? MIN_MARK_WIDTH : 1;
    pen.fillRect(left, top, Math.max(least, right - left - 0.5), TRACK_HEIGHT - 1);
    if (right - left <= MIN_LABEL_WIDTH) return;
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left - 2, TRACK_HEIGHT);
    pen.clip();
    this.#write(barName(scene, spot).slice(0, 400), Math.max(0, left) + 3, top, ink);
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

  /** Outlines the picked call from outside, so that it keeps its colour, and joins its flow's stages. */
  #picked() {
    const { pen, scene } = this;
    const edges = (/** @type {Spot} */ it) => this.#edges(scene.tracks[it.track], it.call);
    const middle = (/** @type {Spot} */ it) => this.#top(it.track) + TRACK_HEIGHT / 2;
    /** @type {(spot: Spot, margin: number) => void} */
    const outline = (spot, margin) => {
      const [left, right] = edges(spot);
      const [width, height] = [Math.max(MIN_MARK_WIDTH, right - left), TRACK_HEIGHT - 1];
      pen.rect(
        left - margin,
        this.#top(spot.track) - margin,
        width + 2 * margin,
        height + 2 * margin,
      );
    };
    pen.lineWidth = 2;
    pen.beginPath();
    for (const stage of scene.stages) outline(stage, -1);
    scene.stages.slice(1).forEach((to, at) => {
      pen.moveTo(edges(scene.stages[at])[1], middle(scene.stages[at]));
      pen.lineTo(edges(to)[0], middle(to));
    });
    pen.strokeStyle = this.#colours.accent;
    pen.stroke();
    pen.beginPath();
    if (scene.picked) outline(scene.picked, 1);
    pen.strokeStyle = this.#colours.ink;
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
