// Finds places on a plot where dots and their names cover nothing else. Lengths are in pixels.

const LABEL_HEIGHT = 14;

/** How far a dot may be moved, or a name from its dot. */
const MAX_SHIFT = 64;

/** @typedef {{ x: number, y: number, r: number }} Disc */

export class Room {
  /** @type {DOMRect[]} */
  #taken = [];

  /** @param {{ left: number, right: number, top: number, bottom: number }} area */
  constructor(area) {
    this.area = area;
  }

  /** @type {(x: number, y: number, r: number) => Disc} */
  forDot = (x, y, r) => {
    const box = this.#take((right, down) => new DOMRect(x + right - r, y + down - r, 2 * r, 2 * r));
    return box ? { x: box.x + r, y: box.y + r, r } : { x, y, r };
  };

  /** @type {(dot: Disc, width: number) => DOMRect | undefined} */
  forLabel = ({ x, y, r }, width) =>
    this.#take((right, down) => {
      const left = right >= 0 ? x + right + r + 3 : x + right - r - 3 - width;
      return new DOMRect(left, y + down - LABEL_HEIGHT / 2, width, LABEL_HEIGHT);
    });

  /**
   * The first free place on a line.
   * @param {number[]} line From its first two numbers to its last two.
   * @param {number} width
   * @returns {DOMRect | undefined}
   */
  onLine([x1, y1, x2, y2], width) {
    for (let along = 0; along <= 1; along += 1 / 64) {
      const [x, y] = [x1 + along * (x2 - x1), y1 + along * (y2 - y1)];
      const box = new DOMRect(x - width / 2, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT);
      if (this.#claim(box)) return box;
    }
    return undefined;
  }

  /**
   * Tries shifts in growing circles, and takes the first box that is free.
   * @param {(right: number, down: number) => DOMRect} shifted
   * @returns {DOMRect | undefined}
   */
  #take(shifted) {
    for (let distance = 0; distance <= MAX_SHIFT; distance += 4) {
      for (let turn = 0; turn < 1; turn += 1 / 12) {
        const angle = 2 * Math.PI * turn;
        const box = shifted(distance * Math.cos(angle), distance * Math.sin(angle));
        if (this.#claim(box)) return box;
      }
    }
    return undefined;
  }

  /** @type {(box: DOMRect) => boolean} */
  #claim = (box) => this.#isFree(box) && this.#taken.push(box) > 0;

  /** @type {(box: DOMRect) => boolean} */
  #isFree = ({ left, right, top, bottom }) => {
    const { area } = this;
    if (left < area.left || right > area.right || top < 0 || bottom > area.bottom) return false;
    return !this.#taken.some(
      (it) => it.left < right && left < it.right && it.top < bottom && top < it.bottom,
    );
  };
}
