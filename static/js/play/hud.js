/** @import { Frame } from "../battlefield/types.js" */
/** @import { Config } from "./types.js" */

import { clockTime, part, setText } from "./dom.js";

const LAST_SECONDS = 30;

/** @type {(config: Config, type: string) => boolean} Soldiers come from buildings but the hall. */
export const isSoldier = (config, type) =>
  ![null, "peasant", "town_hall"].includes(config.rules.types[type].made_by);

/** @type {(root: HTMLElement, config: Config, frame: Frame) => void} Gold, counts and time. */
export function showHud(root, config, frame) {
  const own = frame.units.filter((unit) => unit.owner === 0);
  const left = config.rules.tick_limit - frame.tick;
  setText(part(root, "gold"), String(frame.gold));
  setText(part(root, "army"), String(own.filter((unit) => isSoldier(config, unit.type)).length));
  setText(part(root, "time"), clockTime(left, config.ticksPerSecond));
  part(root, "time").classList.toggle("short", left <= LAST_SECONDS * config.ticksPerSecond);
  for (const row of root.querySelectorAll("[data-stock]")) {
    const type = row.dataset.stock;
    const ready = own.filter((unit) => unit.type === type && unit.finished).length;
    const coming = own.filter(
      (unit) =>
        (unit.type === type && !unit.finished) || (unit.order === "train" && unit.making === type),
    ).length;
    setText(row.querySelector("[data-count]"), coming ? `${ready}+${coming}` : String(ready));
    row.classList.toggle("owned", ready + coming > 0);
  }
}
