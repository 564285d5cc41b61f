// Gives a table the plainest layout in which no column is cut off.

/** The style sheet says what each looks like. */
const LAYOUTS = ["line", "tight-line", "two-lines", "wrapped"];

/**
 * @param {HTMLElement} box The element that scrolls the table.
 * @param {boolean} isAfresh Whether it may go back to a plainer layout. Folding a row should not.
 * @returns {void}
 */
export function fitTable(box, isAfresh) {
  const first = isAfresh ? 0 : Math.max(0, LAYOUTS.indexOf(box.dataset.layout ?? ""));
  for (const layout of LAYOUTS.slice(first)) {
    box.dataset.layout = layout;
    if (box.scrollWidth <= box.clientWidth) return;
  }
}
