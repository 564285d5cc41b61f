// The panel under the tree, which says more of the picked row and leads to its calls.

/** @import { ChartedCall } from "./charts.js" */
/** @import { Report } from "./report.js" */
/** @import { TimelineView } from "./timeline.js" */
/** @import { Spot } from "./tracks.js" */
import { callsChart, histogramChart } from "./charts.js";
import { actionButton, html } from "./dom.js";
import { rowText, valueIn } from "./outline.js";
import { count, counted, duration } from "./text.js";
import { isLate } from "./tracks.js";

export class RowPanel {
  element = html("div", { id: "row", tabindex: -1 });

  /**
   * @param {HTMLElement} section The tree's.
   * @param {Report} report
   * @param {TimelineView | null} timeline
   * @param {Map<number, Spot>} longest
   */
  constructor(section, { tree, spreads }, timeline, longest) {
    this.tree = tree;
    this.spreads = new Map(spreads.map((spread) => [spread.row, spread]));
    this.timeline = timeline;
    this.longest = longest;
    const budgeted = spreads.filter(({ budget }) => budget !== null);
    /** The row to start with: the first that was late, or else that could have been. */
    this.first = (budgeted.find(({ late }) => late.length > 0) ?? budgeted[0])?.row;
    section.addEventListener("focusout", ({ relatedTarget }) => {
      const staysInside = relatedTarget instanceof Node && section.contains(relatedTarget);
      if (!staysInside) this.element.classList.remove("raised");
    });
  }

  /**
   * Holds the panel at the bottom of the window for as long as the reader works in the tree.
   * @param {Element} row It is not left under the panel.
   */
  raise(row) {
    this.element.classList.add("raised");
    const covered = row.getBoundingClientRect().bottom - this.element.getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, covered);
  }

  /** @param {number} row */
  show(row) {
    this.element.replaceChildren();
    if (!this.tree.rows[row]) return;
    const { histogram = null, budget = null, late = [] } = this.spreads.get(row) ?? {};
    const bar = html("div", { class: "bar" }, html("h3", {}, rowText(this.tree.rows[row])));
    this.element.append(bar);
    if (histogram) this.element.append(histogramChart(histogram, budget));

    const [calls, all] = [this.#calls(row), valueIn(this.tree, row, ["calls"]) ?? 0];
    if (calls.length > 1) {
      const some = `${count(calls.length)} of its ${counted(all, "call")} in turn`;
      this.element.append(
        callsChart(calls.length < all ? some : "Each call in turn", calls, budget),
      );
    } else if (late.length > 0) {
      const firsts = late.map((call) => ({ ...call, isLate: true }));
      this.element.append(callsChart("The first call of each incident", firsts, budget));
    }

    const [{ timeline }, longest] = [this, this.longest.get(row)];
    if (!timeline || !longest) return;
    const length = duration(timeline.scene.lengthOf(longest) / 1e9);
    bar.append(actionButton(`Go to the longest call, ${length}`, () => timeline.visit(longest)));
  }

  /**
   * @param {number} row
   * @returns {ChartedCall[]} Those that ran to their end.
   */
  #calls(row) {
    const { timeline } = this;
    if (!timeline) return [];
    const { scene } = timeline;
    const ended = scene.callsOf(row).filter((spot) => !scene.labelOf(spot).mark);
    return ended.map((spot) => ({
      start: scene.startOf(spot) / 1e9,
      seconds: scene.lengthOf(spot) / 1e9,
      isLate: isLate(scene.labelOf(spot), scene.lengthOf(spot)),
      visit: () => timeline.visit(spot),
    }));
  }
}
