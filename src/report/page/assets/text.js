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

/**
 * A point in time, with as many digits as it takes to tell it from one that is `precision` later.
 * @param {number} nanoseconds
 * @param {number} precision
 * @returns {string}
 */
export function moment(nanoseconds, precision) {
  const [scale, unit] = timeUnit(nanoseconds / 1e9);
  const [value, step] = [nanoseconds, Math.max(1, precision)].map((it) => (it / 1e9) * scale);
  const precise = Number(value.toFixed(Math.max(0, Math.ceil(-Math.log10(step) - 1e-9))));
  const decimals = (/** @type {string} */ text) => text.split(".")[1]?.length ?? 0;
  const needsMore = decimals(`${precise}`) > decimals(figure(value));
  return needsMore ? `${precise} ${unit}` : elapsed(nanoseconds);
}

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(value: number) => string} A gauge's value, which may be of any size. */
export const reading = (value) => `${Number(value.toPrecision(6))}`;
