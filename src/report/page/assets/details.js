// Sums the timeline's calls by name and detail, such as each header of a build over all its files.

/** @import { Row, Table } from "./report.js" */
/** @import { Scene } from "./scene.js" */
/** @import { TimelineView } from "./timeline.js" */
/** @import { Spot } from "./tracks.js" */
import { recall, remember } from "./address.js";
import { html } from "./dom.js";
import { matches } from "./search.js";
import { TreeTable } from "./table.js";
import { count, elapsed } from "./text.js";
import { callsWhere } from "./tracks.js";

/** Unless the reader has closed it, it opens when a search finds a detail. The sums are made when it first opens. */
export class DetailsPanel {
  #summary = html("summary", {}, "Totals by detail");
  #element = html("details", { id: "details" }, this.#summary);
  /** @type {TreeTable | undefined} */
  #table;
  #query = "";

  /**
   * @param {HTMLElement} section
   * @param {TimelineView} timeline
   * @param {boolean} isAskedFor
   */
  constructor(section, timeline, isAskedFor) {
    this.timeline = timeline;
    if (isAskedFor || timeline.scene.details.some(Boolean)) section.append(this.#element);
    this.isAskedFor = isAskedFor;
    // The event `toggle` would also come when a search opens it.
    this.#summary.addEventListener("click", (event) => {
      event.preventDefault();
      remember("details", this.#element.open ? "closed" : "open");
      this.restore();
    });
  }

  restore() {
    this.#element.open = recall("details") ? recall("details") === "open" : this.isAskedFor;
    if (!this.#table && this.#element.open) {
      const { table, longest } = sumByDetail(this.timeline.scene);
      const linkOf = (/** @type {number} */ row) => () => this.timeline.visit(longest[row]);
      this.#table = new TreeTable(this.#element, table, { callHeadings: ["longest"], linkOf });
      this.#table.search(this.#query);
    }
    this.#table?.restore();
  }

  /** @param {string} query */
  search(query) {
    this.#query = query;
    const isFound = query && this.timeline.scene.details.some((it) => matches(it, query));
    if (isFound && !recall("details")) remember("details", "open");
    this.#table?.search(query);
    this.restore();
  }
}

/**
 * @typedef {object} DetailSum
 * @property {string} name
 * @property {string} detail
 * @property {number} total
 * @property {number} calls
 * @property {Spot} longest
 * @property {Map<number, number>} coveredUntil For each thread.
 */

/**
 * @param {Scene} scene
 * @returns {{ table: Table, longest: Spot[] }} The longest call of each row.
 */
function sumByDetail(scene) {
  const { tracks, labels, details } = scene;
  /** @type {Map<string, DetailSum>} */
  const sums = new Map();
  const spots = callsWhere(tracks, (it, call) => !it.isOfVisits && !!details[it.details[call]]);
  for (const spot of spots) {
    const track = tracks[spot.track];
    const [{ name }, number] = [labels[track.labels[spot.call]], track.details[spot.call]];
    const key = `${number} ${name}`;
    const first = { name, detail: details[number], total: 0, calls: 0, longest: spot };
    const sum = sums.get(key) ?? { ...first, coveredUntil: new Map() };
    sums.set(key, sum);
    // As in the flat view, a call inside another of its own kind adds no time.
    const end = scene.startOf(spot) + scene.lengthOf(spot);
    if (end > (sum.coveredUntil.get(track.thread) ?? 0)) {
      sum.total += scene.lengthOf(spot);
      sum.coveredUntil.set(track.thread, end);
    }
    sum.calls++;
    if (scene.lengthOf(spot) > scene.lengthOf(sum.longest)) sum.longest = spot;
  }

  const sorted = [...sums.values()].sort((a, b) => b.total - a.total);
  /** @type {(sum: DetailSum) => Row} */
  const row = ({ name, detail, total, calls, longest }) => {
    const values = [total, calls, scene.lengthOf(longest)];
    const cells = [elapsed(total), count(calls), elapsed(values[2])];
    return { depth: 0, name, remark: detail, tone: "", cells, values };
  };
  const table = {
    title: null,
    nameHeading: "name",
    columns: ["total", "calls", "longest"].map((heading) => ({ heading, isText: false })),
    rows: sorted.map(row),
    ifEmpty: "No call on the timeline has a detail.",
    notes: ["These are sums of the calls on the timeline, over all its threads and files."],
  };
  return { table, longest: sorted.map(({ longest }) => longest) };
}
