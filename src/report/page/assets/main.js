// Fills each section of the page for which the report has data.

/** @import { Report } from "./report.js" */
import { html } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { RooflinePlot } from "./roofline.js";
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

const timelineView = report.timeline && new TimelineView(reveal("timeline"), report.timeline);
const views = [
  report.comparison && new TreeTable(reveal("comparison"), report.comparison),
  new FlameGraph(reveal("flame"), report.tree.rows, report.flame),
  new TreeTable(reveal("tree"), report.tree),
  timelineView,
  report.roofline && new RooflinePlot(reveal("roofline"), report.roofline),
];

const searchBox = /** @type {HTMLInputElement} */ (reveal("search"));
searchBox.addEventListener("input", () => {
  for (const view of views) view?.search(searchBox.value.toLowerCase());
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => timelineView?.repaint());
reveal("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = isDark ? "light" : "dark";
  timelineView?.repaint();
});
