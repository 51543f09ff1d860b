/** @import { Frame } from "../battlefield/types.js" */
/** @import { Config } from "./types.js" */

import { plural } from "../battlefield/describe.js";
import { _ } from "../texts.js";
import { isSoldier } from "./hud.js";

const QUIET_TICKS = 750; // before the same alert is raised again
const HOME_CELLS = 6; // a unit this near its hall is part of the base

/** Finds the news in a game's frames. It knows only what the player can see. */
export class Alerts {
  #config;
  /** @type {Frame["units"]} The player's own, in the last frame. */
  #own = [];
  /** @type {Map<string, number>} The tick at which each alert's cause was last seen. */
  #seenAt = new Map();

  /** @param {Config} config */
  constructor(config) {
    this.#config = config;
  }

  /** @type {(frame: Frame) => string[]} */
  watch(frame) {
    const own = frame.units.filter((unit) => unit.owner === 0 && unit.finished);
    const halls = own.filter((unit) => unit.type === "town_hall");
    const atHome = (unit) =>
      halls.some((hall) => Math.hypot(hall.x - unit.x, hall.y - unit.y) <= HOME_CELLS);
    const isBuilding = (unit) => this.#config.rules.types[unit.type].made_by === "peasant";
    const health = new Map(own.map((unit) => [unit.id, unit.hp]));
    const hurt = this.#own.filter((unit) => (health.get(unit.id) ?? 0) < unit.hp);
    this.#own = own;

    const causes = new Set();
    if (hurt.some((unit) => isBuilding(unit) || atHome(unit))) causes.add(_("Base under attack"));
    for (const { owner, type, visible } of frame.units) {
      if (owner !== 1) continue;
      if (type === "town_hall") causes.add(_("Enemy base found"));
      else if (visible && (type === "peasant" || isSoldier(this.#config, type))) {
        causes.add(_("Enemy spotted: {units}", { units: plural(type) }));
      }
    }
    const news = [...causes].filter(
      (cause) => !(frame.tick - this.#seenAt.get(cause) < QUIET_TICKS),
    );
    for (const cause of causes) this.#seenAt.set(cause, frame.tick);
    return news;
  }
}
