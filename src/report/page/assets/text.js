// Writes the figures that the page works out itself, as the terminal report would.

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

/** @type {(nanoseconds: number) => string} */
export const elapsed = (nanoseconds) => duration(nanoseconds / 1e9);

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(value: number) => string} A gauge's value, which may be of any size. */
export const reading = (value) => `${Number(value.toPrecision(6))}`;
