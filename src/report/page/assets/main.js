// Fills each section of the page for which the report has data, and joins the sections up.

/** @import { Report, Table } from "./report.js" */
/** @import { Found } from "./searchbox.js" */
/** @import { Leads } from "./table.js" */
/** @import { Spot, Track } from "./tracks.js" */
import { followAddress, recallNumbers, remember } from "./address.js";
import { DetailsPanel } from "./details.js";
import { html } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { RowPanel } from "./picked.js";
import { RooflinePlot } from "./roofline.js";
import { markMatchingCalls, matchingRows } from "./search.js";
import { SearchBox } from "./searchbox.js";
import { TreeTable } from "./table.js";
import { TimelineView } from "./timeline.js";
import { spotsIn } from "./tracks.js";

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function reveal(id) {
  const element = /** @type {HTMLElement} */ (document.getElementById(id));
  element.hidden = false;
  return element;
}

/** @type {Report} */
const report = JSON.parse(reveal("report").textContent);

document.title = report.title;
document.querySelector("h1")?.replaceChildren(report.title);
for (const [term, fact] of report.facts) {
  reveal("facts").append(html("div", {}, html("dt", {}, term), html("dd", {}, fact)));
}
for (const warning of report.warnings) reveal("warnings").append(html("li", {}, warning));

const flameGraph = new FlameGraph(reveal("flame"), report.tree, report.flame);
const timelineView = report.timeline && new TimelineView(reveal("timeline"), report.timeline);
const rooflinePlot = report.roofline && new RooflinePlot(reveal("roofline"), report.roofline);
const detailsPanel =
  timelineView && new DetailsPanel(reveal("timeline"), timelineView, report.byDetail);
const rowPanel = new RowPanel(report, timelineView);

/** @type {(callHeadings: string[], showCall: Leads["showCall"]) => Leads} */
const toTimeline = (callHeadings, showCall) => (timelineView ? { callHeadings, showCall } : {});
const treeTable = new TreeTable(reveal("tree"), report.tree, {
  pick: pickRow,
  ...toTimeline(["longest", "max"], (row) => rowPanel.visitCall(row)),
});
document.querySelector("#tree .box")?.after(rowPanel.element);

/** @type {(id: string, table: Table | null, leads?: Leads) => TreeTable[]} */
const tableIn = (id, table, leads) => (table ? [new TreeTable(reveal(id), table, leads)] : []);
const toLateCall = toTimeline(["start"], (at) => {
  const { row, seconds } = report.lateCalls[at];
  if (row !== null) rowPanel.visitCall(row, seconds);
});
const searchedTables = [
  ...tableIn("comparison", report.comparison),
  ...tableIn("overruns", report.overruns, toLateCall),
];
const otherTables = [...tableIn("threads", report.threads), ...tableIn("gauges", report.gauges)];

/** @param {number} row */
function pickRow(row) {
  remember("row", [row]);
  treeTable.mark(row);
  rowPanel.show(row);
}

/**
 * @param {string} query
 * @returns {Found} Calls if any match, or else rows of the tree.
 */
function searchAll(query) {
  let rows = query ? matchingRows(report.tree.rows, query) : new Set();
  const tracks = timelineView?.scene.tracks ?? [];
  for (const track of tracks) delete track.matches;
  if (report.timeline && query) rows = markMatchingCalls(tracks, report.timeline, query, rows);
  for (const view of [flameGraph, treeTable]) view.search(query, rows);
  for (const view of [...searchedTables, detailsPanel, rooflinePlot]) view?.search(query);
  timelineView?.repaint();

  /** @type {(track: Track) => number[]} */
  const callsIn = ({ matches, isOfVisits }) => (matches && !isOfVisits ? matches.calls : []);
  const calls = tracks.reduce((sum, track) => sum + callsIn(track).length, 0);
  /** @type {Spot[] | undefined} Sorted only if the reader steps through them. */
  let spots;
  /** @type {Found["visit"]} */
  const visitCall = (position) => {
    spots ??= spotsIn(tracks, callsIn);
    timelineView?.visit(spots[position], false);
  };
  const inOrder = treeTable.order().filter((row) => rows.has(row));
  /** @type {Found["visit"]} */
  const visitRow = (position) => {
    treeTable.scrollTo(inOrder[position]);
    pickRow(inOrder[position]);
  };
  return calls > 0
    ? { count: calls, noun: "call", visit: visitCall }
    : { count: inOrder.length, noun: "row", visit: visitRow };
}

const searchBox = new SearchBox(/** @type {HTMLInputElement} */ (reveal("search")), searchAll);

followAddress(() => {
  const tables = [treeTable, ...searchedTables, ...otherTables, detailsPanel];
  for (const view of [flameGraph, timelineView, ...tables, searchBox]) view?.restore();
  const [row = rowPanel.first ?? -1] = recallNumbers("row");
  treeTable.mark(row);
  rowPanel.show(row);
});

// Each picture takes Escape for itself while it has the keyboard, and the search box clears itself.
addEventListener("keydown", ({ key, defaultPrevented, target }) => {
  const clearsSearch = target === searchBox.input && searchBox.input.value !== "";
  if (key !== "Escape" || defaultPrevented || clearsSearch) return;
  flameGraph.zoomOut();
  timelineView?.zoomOut();
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => timelineView?.repaint());
reveal("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = isDark ? "light" : "dark";
  timelineView?.repaint();
});
