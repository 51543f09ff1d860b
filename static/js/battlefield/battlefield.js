/** @import { Frame, Order, Point, Rules, Unit } from "./types.js" */

import { _ } from "../texts.js";
import { Camera } from "./camera.js";
import { Effects } from "./effects.js";
import { drawFigures, drawGauges, drawStands } from "./figures.js";
import { Fog } from "./fog.js";
import { clamp, mix } from "./grid.js";
import { Highlights } from "./highlights.js";
import { Inspector } from "./inspector.js";
import { actorAt, drawSelection, placeOf, unitsWithin } from "./picking.js";
import { Scene } from "./scene.js";
import { drawShots } from "./shots.js";
import { keepFiguresReadable, Sprites } from "./sprites.js";
import { Terrain } from "./terrain.js";

const USUAL_INTERVAL_MS = 200;
const PAUSE_MS = 700; // a longer gap between frames says nothing about their rate
const SLACK = 1.15; // gliding a little longer than the interval hides a late frame

const MARKUP = `
  <div class="battlefield-board" role="application" tabindex="0">
    <canvas class="battlefield-terrain" aria-hidden="true"></canvas>
    <canvas class="battlefield-fog" aria-hidden="true"></canvas>
    <div class="battlefield-compass" aria-hidden="true"></div>
    <canvas class="battlefield-units" aria-hidden="true"></canvas>
    <div class="battlefield-tooltip" role="tooltip" hidden>
      <strong data-part="name"></strong> <span data-part="health"></span>
      <p data-part="job"></p>
      <p data-part="role"></p>
      <p class="battlefield-keys"></p>
    </div>
    <p class="visually-hidden" aria-live="polite"></p>
  </div>`;

/** Shows a game's frames in the largest square that fits a container. It draws only on change. */
export class Battlefield {
  /** @type {Promise<void>} Settles once the art has loaded. Frames may be given before then. */
  ready;
  #rules;
  #root = document.createElement("div");
  #context;
  #scene;
  #terrain;
  #fog;
  #inspector;
  #camera;
  #sprites = new Sprites();
  #effects = new Effects();
  #highlights = new Highlights();
  #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  #resizes = new ResizeObserver(() => this.#resize());
  #lifetime = new AbortController();
  #request = 0;
  #arrival = Number.NEGATIVE_INFINITY;
  #interval = USUAL_INTERVAL_MS;
  #sized = false;
  /** @type {{units: number[], box?: Point[]}} */
  #selection = { units: [] };

  /**
   * @param {HTMLElement} container
   * @param {Rules} rules
   */
  constructor(container, rules) {
    this.#rules = rules;
    this.#root.className = "battlefield";
    this.#root.innerHTML = MARKUP;
    this.#root.dir = "ltr"; // east is to the right in every language
    this.#part("board").ariaLabel = _("Battlefield. The arrow keys go through the units.");
    this.#part("keys").textContent = _("Arrow keys: other units");
    for (const side of [_("North"), _("East"), _("South"), _("West")]) {
      this.#part("compass").appendChild(document.createElement("span")).textContent = side;
    }
    container.append(this.#root);
    this.#context = this.#part("units").getContext("2d");
    this.#scene = new Scene(rules);
    this.#terrain = new Terrain(this.#part("terrain"), rules.map_size);
    this.#fog = new Fog(this.#part("fog"), rules.map_size);
    const { signal } = this.#lifetime;
    const redraw = () => this.#schedule();
    this.#camera = new Camera(this.#root, this.#part("terrain"), rules.map_size);
    this.#inspector = new Inspector(
      this.#part("board"),
      this.#scene,
      this.#camera,
      rules,
      redraw,
      signal,
    );
    this.#resizes.observe(this.#part("board"));
    this.#watchDensity();
    this.ready = this.#sprites.load(Object.keys(rules.types)).then(redraw);
  }

  /** @param {Frame} frame The next frame, to glide to over the time that frames have been taking. */
  push(frame) {
    const last = this.#scene.frame;
    if (!last || frame.tick < last.tick) {
      this.jump(frame);
      return;
    }
    const now = performance.now();
    const gap = now - this.#arrival;
    this.#scene.seek(this.#share(now));
    if (gap < PAUSE_MS && frame.tick > last.tick) this.#interval = mix(this.#interval, gap, 0.3);
    this.#arrival = now;
    this.#effects.add(this.#scene.advance(frame), now);
    this.#fog.aim(frame);
    this.#schedule();
  }

  /** @param {Frame} frame A frame from any time, to show as it is. */
  jump(frame) {
    this.#arrival = Number.NEGATIVE_INFINITY;
    this.#scene.clear();
    this.#scene.advance(frame);
    this.#effects.clear();
    this.#highlights.keepAround(frame.tick);
    this.#fog.aim(frame);
    this.#schedule();
  }

  /** @param {Order} order An order just given: its units light up, with lines to its target. */
  highlight(order) {
    this.#highlights.add(order, this.#scene.frame?.tick ?? 0, performance.now());
    this.#schedule();
  }

  /** @param {boolean} on Closer in, at the chosen unit or else the hall. A drag then pans. */
  zoom(on) {
    const actors = [...this.#scene.actors.values()];
    const own = actors.filter(({ unit }) => unit.owner === 0);
    const selected = this.#scene.actors.get(this.#selection.units[0]);
    const hall = own.find(({ unit }) => unit.type === "town_hall");
    this.#camera.zoom(on, selected ?? hall ?? own[0]);
  }

  /** @param {number} id When zoomed in, brings this unit into view. */
  follow(id) {
    const actor = this.#scene.actors.get(id);
    if (actor) this.#camera.follow(actor);
  }

  /** @type {(event: PointerEvent) => {at: Point, unit?: Unit}} What is under a pointer. */
  locate(event) {
    const at = placeOf(event, this.#part("terrain"), this.#rules.map_size);
    return { at, unit: actorAt(this.#scene, at)?.unit };
  }

  /** @type {(box: Point[]) => Unit[]} The units drawn between two corners. */
  within(box) {
    return unitsWithin(this.#scene, box);
  }

  /** @returns {Unit | undefined} The one whose tooltip shows. */
  get inspected() {
    return this.#inspector.chosen?.unit;
  }

  /** @type {(units: number[], box?: Point[]) => void} Rings these units, and draws any box. */
  select(units, box) {
    this.#selection = { units, box };
    this.#schedule();
  }

  destroy() {
    this.#lifetime.abort();
    this.#resizes.disconnect();
    cancelAnimationFrame(this.#request);
    this.#root.remove();
  }

  /** @type {(name: string) => HTMLElement} */
  #part(name) {
    return this.#root.querySelector(`.battlefield-${name}`);
  }

  /** @type {(now: number) => number} How far the glide to the newest frame has come, 0 to 1. */
  #share(now) {
    if (this.#reducedMotion.matches) return 1;
    return clamp((now - this.#arrival) / (Math.max(this.#interval, 1) * SLACK), 0, 1);
  }

  /** Zooming, or moving to another screen, can change the density and leave the size as it was. */
  #watchDensity() {
    const changed = () => {
      this.#resize();
      this.#watchDensity();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, {
      once: true,
      signal: this.#lifetime.signal,
    });
  }

  #resize() {
    const [side, map] = ["units", "terrain"].map((name) =>
      Math.round(this.#part(name).getBoundingClientRect().width * devicePixelRatio),
    );
    this.#sized = map > 0;
    if (!this.#sized) return;
    const context = this.#context;
    const cell = map / this.#rules.map_size;
    const origin = Math.round((side - map + cell) / 2);
    context.canvas.width = context.canvas.height = side;
    context.setTransform(cell, 0, 0, cell, origin, origin);
    context.lineCap = context.lineJoin = "round";
    keepFiguresReadable(cell / devicePixelRatio);
    this.#sprites.resize(cell);
    this.#terrain.resize(map);
    // Resizing blanks a canvas, which would show for a moment if this waited for the next draw.
    this.#draw();
  }

  #schedule() {
    if (this.#request || this.#lifetime.signal.aborted) return;
    this.#request = requestAnimationFrame(() => {
      this.#request = 0;
      this.#draw();
    });
  }

  #draw() {
    const [context, scene, sprites] = [this.#context, this.#scene, this.#sprites];
    if (!scene.frame || !this.#sized) return;
    const [now, still] = [performance.now(), this.#reducedMotion.matches];
    scene.seek(this.#share(now));
    this.#terrain.draw(scene.frame);
    this.#fog.draw(scene.share);
    context.clearRect(-3, -3, this.#rules.map_size + 6, this.#rules.map_size + 6);
    drawStands(context, scene);
    const highlighting = this.#highlights.draw(context, scene, now, still);
    drawSelection(context, scene, this.#selection);
    drawFigures(context, scene, sprites, still);
    drawShots(context, scene);
    const flourishing = this.#effects.draw(context, sprites, now, still);
    drawGauges(context, scene, sprites, this.#rules);
    this.#inspector.draw(context);
    if (scene.share < 1 || highlighting || flourishing) this.#schedule();
  }
}
