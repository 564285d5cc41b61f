// Lays out the flame graph: a frame for each row, and one for the siblings too small to draw.

/** @import { Branch } from "./outline.js" */

/** Deeper frames appear on zooming in. */
const MAX_LEVELS = 64;

/** Small rows that are still too small when they fill the graph are split into this many frames. */
const GROUPS = 20;

/**
 * A row, or with `group` its children from one position up to another.
 * @typedef {{ branch: Branch, group?: number[] }} Subject
 */

/**
 * Its place is in fractions of the graph's width.
 * @typedef {Subject & { seconds: number, level: number, left: number, width: number }} Frame
 */

/** @type {(subject: Subject) => Branch[]} */
export const membersOf = ({ branch, group = [] }) => branch.children.slice(...group);

/**
 * Each branch's children must be in order of their seconds, most first.
 * @param {Subject} zoomed
 * @param {(branch: Branch) => number} secondsOf
 * @param {number} least The narrowest frame, as a fraction of the width.
 * @returns {Frame[]} Level by level.
 */
export function layOut(zoomed, secondsOf, least) {
  /** @type {(subject: Subject) => number} */
  const measure = (subject) =>
    subject.group
      ? membersOf(subject).reduce((sum, branch) => sum + secondsOf(branch), 0)
      : secondsOf(subject.branch);

  const path = [zoomed];
  for (let up = zoomed.group ? zoomed.branch : zoomed.branch.parent; up; up = up.parent) {
    path.push({ branch: up });
  }
  path.reverse().splice(1, path.length - MAX_LEVELS / 2);
  const frames = path.map((it, level) => ({
    ...it,
    seconds: measure(it),
    level,
    left: 0,
    width: 1,
  }));

  const whole = measure(zoomed);
  for (let at = path.length - 1; at < frames.length && frames[at].level + 1 < MAX_LEVELS; at++) {
    const parent = frames[at];
    if (parent.group && at >= path.length) continue;
    let left = parent.left;
    for (const subject of subjectsUnder(parent, secondsOf, least * whole)) {
      const seconds = measure(subject);
      const width = Math.min(seconds / whole, parent.left + parent.width - left);
      if (!(width > least / 4)) continue;
      frames.push({ ...subject, seconds, level: parent.level + 1, left, width });
      left += width;
    }
  }
  return frames;
}

/**
 * @param {Subject} parent
 * @param {(branch: Branch) => number} secondsOf
 * @param {number} least In seconds.
 * @returns {Subject[]}
 */
function subjectsUnder(parent, secondsOf, least) {
  const members = membersOf(parent).filter((branch) => secondsOf(branch) > 0);
  const wide = members.filter((branch) => secondsOf(branch) >= least);
  const small = members.length - wide.length;
  if (small <= 1) return members.map((branch) => ({ branch }));

  const first = (parent.group?.[0] ?? 0) + wide.length;
  const size = parent.group && wide.length === 0 ? Math.ceil(small / GROUPS) : small;
  const groups = Array.from({ length: Math.ceil(small / size) }, (_, at) => ({
    branch: parent.branch,
    group: [first + at * size, first + Math.min(small, (at + 1) * size)],
  }));
  return [...wide.map((branch) => ({ branch })), ...groups];
}
