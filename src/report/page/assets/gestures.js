// Turns the mouse, the wheel and fingers into pointing, picking, panning and zooming.

/** A press that moves fewer pixels than this is a click. */
const DRAG_THRESHOLD = 4;

/**
 * Places are in pixels from the element's corner.
 * @typedef {object} Gestures
 * @property {(x: number, y: number) => void} point
 * @property {() => void} leave
 * @property {(x: number, y: number) => void} click
 * @property {(x: number, y: number) => void} doubleClick
 * @property {(pixels: number) => void} pan
 * @property {(factor: number, x: number) => void} zoom
 */

/**
 * @param {HTMLElement} element
 * @param {Gestures} on
 * @returns {void}
 */
export function onGestures(element, on) {
  /** @type {Map<number, number>} Where each pointer that is down was last. */
  const pressed = new Map();
  let hasDragged = false;
  let pressedY = 0;
  /** Whether the drag began sideways or with two fingers, and so is no scroll of the page. */
  let ownsDrag = false;

  element.addEventListener("pointerdown", ({ pointerId, offsetX, offsetY, button }) => {
    if (button !== 0) return;
    ownsDrag = hasDragged = pressed.size > 0;
    pressedY = offsetY;
    pressed.set(pointerId, offsetX);
    element.setPointerCapture(pointerId);
  });
  element.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
    const last = pressed.get(pointerId);
    if (last === undefined) return on.point(offsetX, offsetY);
    if (!hasDragged) ownsDrag = Math.abs(offsetX - last) > Math.abs(offsetY - pressedY);
    hasDragged ||= Math.abs(offsetX - last) >= DRAG_THRESHOLD;
    if (!hasDragged) return;
    pressed.set(pointerId, offsetX);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    if (other === undefined) return on.pan(last - offsetX);
    // Fingers that are almost above one another would zoom wildly.
    const apart = (/** @type {number} */ x) => Math.max(30, Math.abs(x - other));
    on.zoom(apart(last) / apart(offsetX), other);
  });
  // Otherwise Chromium ends a quick drag in a fling that moves nothing, but swallows the next tap.
  element.addEventListener("touchmove", (event) => {
    if (ownsDrag && event.cancelable) event.preventDefault();
  });
  element.addEventListener("pointerup", ({ pointerId }) => pressed.delete(pointerId));
  element.addEventListener("pointercancel", ({ pointerId }) => pressed.delete(pointerId));
  element.addEventListener("pointerleave", on.leave);
  element.addEventListener(
    "click",
    (event) => hasDragged || on.click(event.offsetX, event.offsetY),
  );
  element.addEventListener("dblclick", (event) => on.doubleClick(event.offsetX, event.offsetY));
  element.addEventListener("wheel", (event) => {
    if (event.ctrlKey) on.zoom(1.005 ** event.deltaY, event.offsetX);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) on.pan(event.deltaX);
    else return;
    event.preventDefault();
  });
}
