/**
 * What a click or a button asks of the selected units.
 * @import { Frame, Point, Rules, Unit } from "../../battlefield/types.js"
 * @typedef {{kind: string, units: number[], target?: number, what?: string, cell?: number[]}} Wish
 * @typedef {Wish | string} Answer An order, or in words why there is none.
 */

import { clamp } from "../../battlefield/grid.js";
import { distance } from "../../battlefield/scene.js";
import { _ } from "../../texts.js";

/** @type {(type: string) => string} */
export const nameOf = (type) => type.replace("_", " ");

/** @type {(frame: Frame) => Unit[]} The units that can be given orders. */
export const ownUnits = (frame) => frame.units.filter((unit) => unit.owner === 0 && unit.finished);

/** @type {(rules: Rules, unit: Unit) => boolean} */
export const isMobile = (rules, unit) => rules.types[unit.type].made_by !== "peasant";

/** @type {(units: Unit[]) => number[]} */
const ids = (units) => units.map((unit) => unit.id);

/** @type {(rules: Rules, at: Point) => number[]} */
const cellOf = (rules, at) => [at.x, at.y].map((v) => clamp(Math.round(v), 0, rules.map_size - 1));

/**
 * A right-click: attack an enemy, mine a mine, or else go there.
 * @type {(rules: Rules, selected: Unit[], at: Point, target?: Unit) => Answer}
 */
export function sendTo(rules, selected, at, target) {
  const units = selected.filter((unit) => isMobile(rules, unit));
  if (units.length === 0) return _("Select peasants or soldiers first.");
  const peasants = units.filter((unit) => unit.type === "peasant");
  if (target?.owner === 1 && target.finished) {
    return { kind: "attack", units: ids(units), target: target.id };
  }
  if (target?.type === "mine" && peasants.length > 0) {
    return { kind: "gather", units: ids(peasants), target: target.id };
  }
  return { kind: "move", units: ids(units), cell: cellOf(rules, at) };
}

/** @type {(rules: Rules, selected: Unit[]) => Answer} */
export function stop(rules, selected) {
  const units = ids(selected.filter((unit) => isMobile(rules, unit)));
  return units.length > 0 ? { kind: "stop", units } : _("Select peasants or soldiers first.");
}

/** @type {(rules: Rules, frame: Frame, what: string) => string} Empty if it can be made now. */
export function obstacle(rules, frame, what) {
  const { cost, made_by: maker } = rules.types[what];
  const makers = ownUnits(frame).filter((unit) => unit.type === maker);
  if (makers.length === 0) return _("You need a {maker} first.", { maker: nameOf(maker) });
  if (frame.gold < cost) return _("You need {n} more gold.", { n: cost - frame.gold });
  return makers.every((unit) => unit.making)
    ? _("Every {maker} is busy.", { maker: nameOf(maker) })
    : "";
}

/**
 * Those of the selection that can make it do. With none, any free one does.
 * @param {Rules} rules
 * @param {Frame} frame
 * @param {Unit[]} selected
 * @param {string} what
 * @param {Point} [site] For a building. The default is beside its builder.
 * @returns {Answer}
 */
export function make(rules, frame, selected, what, site) {
  const why = obstacle(rules, frame, what);
  if (why) return why;
  const maker = rules.types[what].made_by;
  const free = (units) => units.filter((unit) => unit.type === maker && !unit.making);
  const [chosen, any] = [free(selected), free(ownUnits(frame))];
  if (maker !== "peasant") {
    return { kind: "train", units: ids(chosen.length > 0 ? chosen : any.slice(0, 1)), what };
  }
  const builders = chosen.length > 0 ? chosen : any;
  const at = site ?? builders[0];
  const [nearest] = builders.toSorted((a, b) => distance(a, at) - distance(b, at));
  return { kind: "build", units: [nearest.id], what, cell: cellOf(rules, at) };
}
