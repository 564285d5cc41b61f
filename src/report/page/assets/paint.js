// Paints the visible part of the timeline, in time that depends on its pixels and not its calls.

/** @import { Timeline } from "./report.js" */
/** @import { Spot, Track } from "./tracks.js" */
import { timeUnit } from "./text.js";
import { callAt, endOf } from "./tracks.js";

export const TRACK_HEIGHT = 20;
const PIXELS_PER_TICK = 110;
const MIN_LABEL_WIDTH = 24;

/**
 * @typedef {object} Scene
 * @property {Track[]} tracks
 * @property {Timeline["labels"]} labels
 * @property {boolean[]} isMatch For each label.
 * @property {number} start The time at the left edge.
 * @property {number} span The time across.
 * @property {Spot | undefined} picked
 */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {number} scrolled Pixels of tracks above the top.
 * @returns {void}
 */
export function paint(canvas, scene, scrolled) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const theme = getComputedStyle(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${theme.fontFamily}`;
  pen.textBaseline = "middle";

  const first = Math.floor(scrolled / TRACK_HEIGHT);
  scene.tracks.slice(first, first + height / TRACK_HEIGHT + 1).forEach((track, at) => {
    const top = (first + at + 1) * TRACK_HEIGHT - scrolled;
    if (track.starts.length === 0) {
      pen.fillStyle = theme.color;
      pen.fillText(track.thread, 4, top + TRACK_HEIGHT / 2);
    }
    paintCalls(pen, scene, track, top, theme);
    if (scene.picked?.track !== first + at) return;
    const [left, right] = edges(scene, track, scene.picked.call, width);
    pen.strokeStyle = theme.outlineColor;
    pen.lineWidth = 2;
    pen.strokeRect(left, top + 1, right - left, TRACK_HEIGHT - 3);
  });
  paintAxis(pen, scene, theme);
}

/**
 * Where a call begins and ends, kept near the canvas because huge rectangles lose precision.
 * @param {Scene} scene
 * @param {Track} track
 * @param {number} call
 * @param {number} width
 * @returns {number[]}
 */
function edges({ start, span }, track, call, width) {
  return [track.starts[call], endOf(track, call)].map((time) =>
    Math.min(width + 2, Math.max(-2, ((time - start) / span) * width)),
  );
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {Track} track
 * @param {number} top
 * @param {CSSStyleDeclaration} theme
 * @returns {void}
 */
function paintCalls(pen, scene, track, top, theme) {
  const { start, span, labels, isMatch } = scene;
  const width = pen.canvas.clientWidth;
  const labelColour = theme.getPropertyValue("--on-frame");
  for (let call = callAt(track, start); track.starts[call] <= start + span;) {
    const [left, right] = edges(scene, track, call, width);
    const { text, hue } = labels[track.labels[call]];
    pen.globalAlpha = isMatch[track.labels[call]] ? 1 : 0.15;
    pen.fillStyle = `hsl(${hue} 60% 74%)`;
    pen.fillRect(left, top, Math.max(1, right - left - 0.5), TRACK_HEIGHT - 1);
    if (right - left > MIN_LABEL_WIDTH) {
      pen.save();
      pen.beginPath();
      pen.rect(left, top, right - left - 2, TRACK_HEIGHT);
      pen.clip();
      pen.fillStyle = labelColour;
      pen.fillText(text, Math.max(0, left) + 3, top + TRACK_HEIGHT / 2);
      pen.restore();
    }
    // Of the calls that start in one pixel, only the last can reach past it.
    call = Math.max(call + 1, callAt(track, track.starts[call] + span / width));
  }
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {CSSStyleDeclaration} theme
 * @returns {void}
 */
function paintAxis(pen, { start, span }, theme) {
  const width = pen.canvas.clientWidth;
  pen.fillStyle = theme.backgroundColor;
  pen.fillRect(0, 0, width, TRACK_HEIGHT);

  const least = (span * PIXELS_PER_TICK) / width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
  const [scale, unit] = timeUnit((start + span) / 1e9);
  const decimals = Math.max(0, -Math.floor(Math.log10((step / 1e9) * scale) + 1e-9));
  for (let tick = 0; tick <= width / PIXELS_PER_TICK; tick++) {
    const time = (Math.ceil(start / step) + tick) * step;
    const x = ((time - start) / span) * width;
    pen.fillStyle = theme.borderColor;
    pen.fillRect(x, 0, 1, TRACK_HEIGHT);
    pen.fillStyle = theme.color;
    pen.fillText(`${((time / 1e9) * scale).toFixed(decimals)} ${unit}`, x + 4, TRACK_HEIGHT / 2);
  }
}
