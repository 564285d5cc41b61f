// The panel under the tree, which says more of the picked row and leads to its calls.

/** @import { Report } from "./report.js" */
/** @import { TimelineView } from "./timeline.js" */
import { callsChart, histogramChart } from "./charts.js";
import { actionButton, html } from "./dom.js";
import { rowText } from "./outline.js";
import { duration } from "./text.js";

export class RowPanel {
  element = html("div", { id: "row" });

  /**
   * @param {Report} report
   * @param {TimelineView | null} timeline
   */
  constructor({ tree, spreads }, timeline) {
    this.rows = tree.rows;
    this.spreads = new Map(spreads.map((spread) => [spread.row, spread]));
    this.timeline = timeline;
    const budgeted = spreads.filter(({ budget }) => budget !== null);
    /** The row to start with: the first that was late, or else that could have been. */
    this.first = (budgeted.find(({ late }) => late.length > 0) ?? budgeted[0])?.row;
  }

  /**
   * Goes to the row's longest call on the timeline, or to the one that took `seconds`.
   * @param {number} row
   * @param {number} [seconds]
   */
  visitCall(row, seconds) {
    if (!this.timeline) return;
    const { scene } = this.timeline;
    const calls = scene.callsOf(row);
    /** @type {(spot: (typeof calls)[0]) => number} */
    const miss = (spot) =>
      seconds === undefined
        ? -scene.lengthOf(spot)
        : Math.abs(scene.lengthOf(spot) - seconds * 1e9);
    this.timeline.visit(calls.reduce((a, b) => (miss(b) < miss(a) ? b : a), calls[0]));
  }

  /** @param {number} row */
  show(row) {
    this.element.replaceChildren();
    if (!this.rows[row]) return;
    const { histogram = null, budget = null, late = [] } = this.spreads.get(row) ?? {};
    const calls = this.#calls(row);
    const bar = html("div", { class: "bar" }, html("h3", {}, rowText(this.rows[row])));
    this.element.append(bar);
    if (histogram) this.element.append(histogramChart(histogram, budget));
    if (calls.length > 1) {
      this.element.append(callsChart("Each call in turn", calls, budget));
    } else if (late.length > 0) {
      this.element.append(callsChart("The worst overruns in turn", late, budget));
    }
    if (calls.length === 0) return;
    const longest = duration(calls.reduce((most, { seconds }) => Math.max(most, seconds), 0));
    bar.append(actionButton(`Go to the longest call, ${longest}`, () => this.visitCall(row)));
  }

  /**
   * @param {number} row
   * @returns {import("./charts.js").ChartedCall[]}
   */
  #calls(row) {
    const { timeline } = this;
    if (!timeline) return [];
    return timeline.scene.callsOf(row).map((spot) => ({
      start: timeline.scene.startOf(spot) / 1e9,
      seconds: timeline.scene.lengthOf(spot) / 1e9,
      visit: () => timeline.visit(spot),
    }));
  }
}
