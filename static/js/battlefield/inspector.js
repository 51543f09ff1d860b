/**
 * @import { Camera } from "./camera.js"
 * @import { Scene } from "./scene.js"
 * @import { Actor, Point, Rules } from "./types.js"
 */

import { _ } from "../texts.js";
import { describe, region } from "./describe.js";
import { strokeEdged } from "./figures.js";
import { clamp } from "./grid.js";
import { actorAt, placeOf } from "./picking.js";
import { middleOf, sizeOf } from "./sprites.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** The tooltip for the unit under the mouse, last tapped, or reached with the arrow keys. */
export class Inspector {
  #board;
  #map;
  #tooltip;
  #voice;
  #scene;
  #camera;
  #rules;
  #redraw;
  /** @type {number | null} */
  #id = null;
  #words = "";
  #tooltipSize = { width: 0, height: 0 };

  /**
   * @param {HTMLElement} board
   * @param {Scene} scene
   * @param {Camera} camera
   * @param {Rules} rules
   * @param {() => void} redraw
   * @param {AbortSignal} signal Ends the listening.
   */
  constructor(board, scene, camera, rules, redraw, signal) {
    this.#board = board;
    this.#map = board.querySelector(".battlefield-terrain");
    this.#tooltip = board.querySelector(".battlefield-tooltip");
    this.#voice = board.querySelector("[aria-live]");
    this.#scene = scene;
    this.#camera = camera;
    this.#rules = rules;
    this.#redraw = redraw;

    /** @type {(target: EventTarget, name: string, listener: (event: any) => void) => void} */
    const on = (target, name, listener) => target.addEventListener(name, listener, { signal });
    on(board, "pointermove", (event) => this.#point(event));
    on(board, "pointerdown", (event) => this.#point(event));
    on(board, "pointerleave", (event) => event.pointerType === "touch" || this.#select(null));
    // Looking at a unit must not take the focus from the command box.
    on(board, "mousedown", (event) => event.preventDefault());
    on(board, "focus", () => this.#visit(this.#tour()[0]));
    on(board, "blur", () => this.#select(null));
    on(board, "keydown", (event) => this.#press(event));
    on(document, "keydown", (event) => event.key === "Escape" && this.#select(null));
    on(document, "pointerdown", (event) => board.contains(event.target) || this.#select(null));
  }

  /** @returns {Actor | undefined} */
  get chosen() {
    return this.#scene.actors.get(this.#id);
  }

  /**
   * Frame the chosen unit, and keep its tooltip beside it and up to date.
   * @param {CanvasRenderingContext2D} context
   */
  draw(context) {
    const actor = this.chosen;
    this.#tooltip.hidden = !actor;
    if (!actor) return;
    const [middle, half] = [middleOf(actor.unit.type, actor), sizeOf(actor.unit.type) / 2 + 0.1];
    context.beginPath();
    for (const east of [-half, half]) {
      for (const south of [-half, half]) {
        context.moveTo(middle.x + east / 2, middle.y + south);
        context.lineTo(middle.x + east, middle.y + south);
        context.lineTo(middle.x + east, middle.y + south / 2);
      }
    }
    strokeEdged(context, "#fff", 0.1);
    this.#write(actor);
    this.#place(middle, half + 0.3);
  }

  /** @param {Actor} actor */
  #write({ unit }) {
    const description = describe(unit, this.#scene, this.#rules);
    const words = `${Object.values(description)} ${document.activeElement === this.#board}`;
    if (words === this.#words) return;
    this.#words = words;
    this.#tooltip.dataset.owner = String(unit.owner);
    for (const [part, text] of Object.entries(description)) {
      this.#tooltip.querySelector(`[data-part=${part}]`).textContent = text;
    }
    this.#tooltipSize = { width: this.#tooltip.offsetWidth, height: this.#tooltip.offsetHeight };
  }

  /**
   * Above the unit, or below it where the board leaves no room.
   * @param {Point} middle
   * @param {number} gap In cells.
   */
  #place(middle, gap) {
    const { width, height } = this.#tooltipSize;
    const camera = this.#camera;
    const { view } = camera;
    const left = clamp(
      camera.pixels(middle.x) - width / 2,
      view.left,
      view.left + view.side - width,
    );
    const above = camera.pixels(middle.y - gap) - height;
    const top = above < view.top ? camera.pixels(middle.y + gap) : above;
    this.#tooltip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const place = placeOf(event, this.#map, this.#rules.map_size);
    this.#select(actorAt(this.#scene, place)?.unit.id ?? null);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const tour = this.#tour();
    const here = tour.findIndex(({ unit }) => unit.id === this.#id);
    let next = { Home: 0, End: -1 }[event.key];
    if (event.key in STEPS) next = here < 0 ? 0 : (here + STEPS[event.key]) % tour.length;
    if (next === undefined) return;
    event.preventDefault();
    this.#visit(tour.at(next));
  }

  /** @returns {Actor[]} The player's, then the enemy's, then the mines, each oldest first. */
  #tour() {
    return [...this.#scene.actors.values()].sort(
      ({ unit: a }, { unit: b }) => (a.owner ?? 2) - (b.owner ?? 2) || a.id - b.id,
    );
  }

  /** @param {Actor | undefined} actor It is read out once, since its HP may change at every frame. */
  #visit(actor) {
    if (!actor) return;
    const { unit } = actor;
    this.#select(unit.id);
    this.#camera.reveal(actor);
    const { name, ...rest } = describe(unit, this.#scene, this.#rules);
    const tour = this.#tour();
    this.#voice.textContent = [
      _("{unit}, in the {region}", { unit: name, region: region(unit.x, unit.y, this.#rules) }),
      ...Object.values(rest).filter(Boolean),
      _("{n} of {total}", { n: tour.indexOf(actor) + 1, total: tour.length }),
    ].join(". ");
  }

  /** @param {number | null} id */
  #select(id) {
    if (id === this.#id) return;
    this.#id = id;
    this.#redraw();
  }
}
