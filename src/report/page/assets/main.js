// Fills each section of the page for which the report has data, and joins the sections up.

/** @import { Found } from "./found.js" */
/** @import { Report, Table } from "./report.js" */
/** @import { Leads } from "./table.js" */
import { followAddress, latestKeys, recallNumbers, remember } from "./address.js";
import { DetailsPanel } from "./details.js";
import { html } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { foundCalls, foundRows } from "./found.js";
import { LONGEST, longestCalls } from "./links.js";
import { RowPanel } from "./picked.js";
import { RooflinePlot } from "./roofline.js";
import { markMatchingCalls, matchingRows } from "./search.js";
import { SearchBox } from "./searchbox.js";
import { TreeTable } from "./table.js";
import { TimelineView } from "./timeline.js";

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
const timelineView =
  report.timeline && new TimelineView(reveal("timeline"), report.timeline, report);
const rooflinePlot = report.roofline && new RooflinePlot(reveal("roofline"), report.roofline);
const detailsPanel =
  timelineView && new DetailsPanel(reveal("timeline"), timelineView, report.byDetail);
const longestOfRow = timelineView ? longestCalls(timelineView.scene, report.tree) : new Map();
const rowPanel = new RowPanel(reveal("tree"), report, timelineView, longestOfRow);

const treeTable = new TreeTable(reveal("tree"), report.tree, {
  pick: pickRow,
  afterInput: (row) => rowPanel.raise(row),
  callHeadings: LONGEST,
  linkOf: (row) => longestOfRow.get(row) && (() => timelineView?.visit(longestOfRow.get(row))),
});
document.querySelector("#tree .box")?.after(rowPanel.element);

/** @type {(id: string, table: Table | null, leads?: Leads) => TreeTable[]} */
const tableIn = (id, table, leads) => (table ? [new TreeTable(reveal(id), table, leads)] : []);
const comparisonTables = tableIn("comparison", report.comparison);
const searchedTables = [
  ...comparisonTables,
  ...tableIn("overruns", report.overruns, {
    callHeadings: ["start"],
    linkOf: (row) => {
      const incident = timelineView?.incidents[row];
      return incident && (() => timelineView.visit(incident.spot, { stretch: incident.stretch }));
    },
  }),
  ...tableIn("causes", report.causes),
  ...tableIn("functions", report.functions),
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
 * @returns {Found} Calls if any match; or else rows of the tree and those that only the baseline
 *   has; or else rows of the other tables.
 */
function searchAll(query) {
  let rows = query ? matchingRows(report.tree.rows, query) : new Set();
  const tracks = timelineView?.scene.tracks ?? [];
  for (const track of tracks) delete track.matches;
  if (report.timeline && query) rows = markMatchingCalls(tracks, report.timeline, query, rows);
  for (const view of [flameGraph, treeTable]) view.search(query, rows);
  for (const view of [...searchedTables, detailsPanel, rooflinePlot]) view?.search(query);
  timelineView?.repaint();

  const calls = timelineView && foundCalls(timelineView);
  if (calls?.count) return calls;
  const scopes = foundRows(
    [treeTable, ...comparisonTables],
    (view, { index }) => view === treeTable || view.table.rows[index].tone.includes("gone"),
  );
  return scopes.count > 0 ? scopes : foundRows(searchedTables);
}

const searchBox = new SearchBox(/** @type {HTMLInputElement} */ (reveal("search")), searchAll);

followAddress(() => {
  const tables = [treeTable, ...searchedTables, ...otherTables, detailsPanel];
  for (const view of [flameGraph, timelineView, ...tables, searchBox]) view?.restore();
  const [row = rowPanel.first ?? -1] = recallNumbers("row");
  treeTable.mark(row);
  rowPanel.show(row);
  treeTable.scrollToMarked();
});

// A link opens on what its sender did last.
const viewsByKey = new Map(
  Object.entries({ flame: flameGraph, row: treeTable, call: timelineView, time: timelineView }),
);
const [latestView] = latestKeys().flatMap((key) => viewsByKey.get(key) ?? []);
latestView?.scrollIntoView();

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
