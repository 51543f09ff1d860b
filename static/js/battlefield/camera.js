/** @import { Point } from "./types.js" */

const HANDS_OFF_MS = 5000; // after the player touches the field, the view is theirs
const MARGIN_PX = 24;

/** Which part of the map shows. Zoomed in, the board is larger than its window, which scrolls. */
export class Camera {
  #window;
  #map;
  #mapSize;
  #touchedAt = Number.NEGATIVE_INFINITY;

  /**
   * @param {HTMLElement} window
   * @param {HTMLElement} map
   * @param {number} mapSize
   */
  constructor(window, map, mapSize) {
    this.#window = window;
    this.#map = map;
    this.#mapSize = mapSize;
    const touched = () => {
      this.#touchedAt = performance.now();
    };
    for (const name of ["pointerdown", "touchmove", "wheel"]) {
      window.addEventListener(name, touched, { passive: true });
    }
  }

  /** @returns {{left: number, top: number, side: number}} What shows, in pixels of the board. */
  get view() {
    const { scrollLeft: left, scrollTop: top, clientWidth } = this.#window;
    return { left, top, side: Math.min(clientWidth, this.#map.parentElement.offsetWidth) };
  }

  /** @type {(cells: number) => number} Along either axis, from the board's edge. */
  pixels(cells) {
    return this.#map.offsetLeft + ((cells + 0.5) * this.#map.offsetWidth) / this.#mapSize;
  }

  /** @type {(on: boolean, centre?: Point) => void} */
  zoom(on, centre) {
    this.#window.classList.toggle("zoomed", on);
    if (centre) this.#centre(centre);
  }

  /** @param {Point} point Shown, unless the player is looking at something else. */
  follow(point) {
    if (performance.now() - this.#touchedAt > HANDS_OFF_MS) this.reveal(point);
  }

  /** @param {Point} point */
  reveal(point) {
    const { left, top, side } = this.view;
    const offsets = [this.pixels(point.x) - left, this.pixels(point.y) - top];
    if (offsets.some((offset) => offset < MARGIN_PX || offset > side - MARGIN_PX))
      this.#centre(point);
  }

  /** @param {Point} point */
  #centre({ x, y }) {
    const half = this.view.side / 2;
    this.#window.scrollTo(this.pixels(x) - half, this.pixels(y) - half);
  }
}
