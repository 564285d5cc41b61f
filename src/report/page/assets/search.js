// Decides what a search matches: names, shapes, paths such as `vmmul:vmul`, and details.

/** @import { Row, Timeline } from "./report.js" */
/** @import { Track } from "./tracks.js" */
import { rowText } from "./outline.js";
import { subset } from "./tracks.js";

/** @type {(text: string) => string} */
const plain = (text) => text.toLowerCase().replace(/\s+/g, " ");

/**
 * Leaves out what comes along when a row is copied: the figures and lines before a name in the
 * terminal's tree, the figures after a tab, and spaces.
 * @param {string} typed
 * @returns {string}
 */
export const queryOf = (typed) =>
  plain(typed.replace(/^(.*\d% {2})?[\s│├└─]*/, "").split("\t")[0]).trim();

/**
 * A match may begin in `above`, the names around the text, but must reach into the text itself.
 * A number that is a word of the query is found only whole, so `interval 3` is not in `interval 35`.
 * @param {string} text
 * @param {string} query
 * @param {string} above
 * @returns {boolean}
 */
export function matches(text, query, above = "") {
  const reach = above.slice(Math.max(0, above.length - query.length + 1));
  const searched = plain(reach + text);
  if (!query || !searched.includes(query)) return !query;
  const [beginsWithNumber, endsWithNumber] = [/^\d+( |$)/, /(^| )\d+$/].map((it) => it.test(query));
  const isDigit = (/** @type {number} */ at) => /\d/.test(searched.charAt(at));
  for (let at = searched.indexOf(query); at >= 0; at = searched.indexOf(query, at + 1)) {
    const cutsNumber =
      (beginsWithNumber && isDigit(at - 1)) || (endsWithNumber && isDigit(at + query.length));
    if (!cutsNumber) return true;
  }
  return false;
}

/**
 * @param {Row[]} rows
 * @param {string} query
 * @returns {Set<number>} Their positions.
 */
export function matchingRows(rows, query) {
  const found = new Set();
  // Only the end of each level's path is kept, since a tree can be very deep.
  const paths = [""];
  rows.forEach((row, index) => {
    if (matches(rowText(row), query, paths[row.depth])) found.add(index);
    paths[row.depth + 1] = `${paths[row.depth]}${row.name}:`.slice(-query.length);
  });
  return found;
}

/**
 * Sets each track's `matches`.
 * @param {Track[]} tracks
 * @param {Timeline} timeline
 * @param {string} query
 * @param {Set<number>} rows The rows of the tree that match.
 * @returns {Set<number>} Those rows, and the rows of calls that match by their detail.
 */
export function markMatchingCalls(tracks, { labels, details }, query, rows) {
  const byLabel = labels.map(({ text, row }) => matches(text, query) || rows.has(row ?? -1));
  const byDetail = details.map((detail) => matches(detail, query));
  const mayBeBoth = labels.map(({ text }) => query.startsWith(`${plain(text)} `));
  const hasMatch = labels.map(() => false);
  for (const track of tracks) {
    track.matches = subset(track, (call) => {
      const [label, detail] = [track.labels[call], track.details[call]];
      const isMatch =
        byLabel[label] ||
        byDetail[detail] ||
        (mayBeBoth[label] &&
          [details[detail], `(${details[detail]})`].some((it) =>
            matches(`${labels[label].text} ${it}`, query),
          ));
      hasMatch[label] ||= isMatch;
      return isMatch;
    });
  }
  const rowsOfCalls = labels.flatMap(({ row }, at) => (hasMatch[at] && row !== null ? row : []));
  return new Set([...rows, ...rowsOfCalls]);
}
