// Writes figures as the terminal report does.

/** @import { Cell, Unit } from "./report.js" */

/** @type {[number, string][]} */
const TIME_UNITS = [
  [1, "s"],
  [1e3, "ms"],
  [1e6, "µs"],
];

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @type {(value: number) => string} */
export const count = (value) => WHOLE.format(value);

/** @type {(value: number) => string} */
export const figure = (value) =>
  value < 99.95 ? value.toFixed(value < 9.995 ? 2 : 1) : count(value);

/** @type {(fraction: number) => string} */
export const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

/** @type {(seconds: number) => [number, string]} */
export const timeUnit = (seconds) =>
  TIME_UNITS.find(([scale]) => seconds * scale >= 0.9995) ?? [1e9, "ns"];

/**
 * @param {number} seconds
 * @returns {string}
 */
export function duration(seconds) {
  const [scale, unit] = timeUnit(seconds);
  return seconds === 0 ? "0" : `${figure(seconds * scale)} ${unit}`;
}

/**
 * @param {Cell} cell
 * @param {Unit} unit
 * @returns {string}
 */
export function cellText(cell, unit) {
  if (typeof cell !== "number") return cell ?? "";
  switch (unit) {
    case "seconds":
      return duration(cell);
    case "difference":
      return ["-", "", "+"][Math.sign(cell) + 1] + duration(Math.abs(cell));
    case "share":
      return percent(cell);
    case "change":
      return (cell < 0 ? "" : "+") + percent(cell);
    case "rate":
      return figure(cell);
    default:
      return count(cell);
  }
}

/**
 * @param {string} text
 * @param {string} query In lower case.
 * @returns {boolean}
 */
export function matches(text, query) {
  return text.toLowerCase().includes(query);
}
