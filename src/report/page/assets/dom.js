// Makes elements. A string is always text, never markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {T}
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A line that says what is pointed at, to screen readers too.
 * @returns {HTMLElement}
 */
export function statusLine() {
  return html("p", { class: "status", role: "status" });
}

/**
 * Runs the action of a key in place of the browser's own, and leaves shortcuts alone.
 * @param {GlobalEventHandlers} element
 * @param {Record<string, (() => void) | undefined>} actions
 * @returns {void}
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/**
 * Makes one of a group its only tab stop, so that Tab goes past the group in one step.
 * @param {Element} group
 * @param {Element | null | undefined} member
 * @returns {void}
 */
export function focusIn(group, member) {
  if (!(member instanceof HTMLElement || member instanceof SVGElement)) return;
  group.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  member.tabIndex = 0;
  member.focus();
}

/**
 * Lets the arrow keys move among `members`, which together take one tab stop.
 * @param {HTMLElement | SVGElement} group
 * @param {() => Element[]} members
 * @returns {void}
 */
export function moveByArrows(group, members) {
  const step = (/** @type {number} */ by) => () => {
    const at = members().findIndex((member) => member === document.activeElement);
    focusIn(group, members()[at + by]);
  };
  onKeys(group, {
    ArrowRight: step(1),
    ArrowDown: step(1),
    ArrowLeft: step(-1),
    ArrowUp: step(-1),
  });
}

/**
 * @param {string} text
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
export function actionButton(text, action) {
  const button = html("button", { type: "button" }, text);
  button.addEventListener("click", action);
  return button;
}

/** @type {(sentences: string[]) => HTMLElement[]} */
export const paragraphs = (sentences) => sentences.map((sentence) => html("p", {}, sentence));

/**
 * Scrolls `box`, and not the page, so that `element` is in its middle, unless it shows already.
 * @param {Element} box
 * @param {Element | undefined} element
 * @returns {void}
 */
export function scrollInside(box, element) {
  if (!element) return;
  const [outer, inner] = [box, element].map((it) => it.getBoundingClientRect());
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  box.scrollTop += inner.top - outer.top - outer.height / 2;
}

/**
 * Calls `draw` whenever the window has changed the width of `element`.
 * @param {Element} element
 * @param {() => void} draw
 * @returns {void}
 */
export function onResize(element, draw) {
  let width = element.clientWidth;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    requestAnimationFrame(draw);
  }).observe(element);
}
