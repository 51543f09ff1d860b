/**
 * A unit in plain words, for its tooltip and for screen readers.
 * @import { Scene } from "./scene.js"
 * @import { Rules, Unit } from "./types.js"
 * @typedef {{name: string, health: string, job: string, role: string}} Description
 */

import { _ } from "../texts.js";

const LIST = new Intl.ListFormat("en-GB");
const REGIONS = [
  [_("north-west"), _("north"), _("north-east")],
  [_("west"), _("centre"), _("east")],
  [_("south-west"), _("south"), _("south-east")],
];

/** @type {(type: string) => string} */
const singular = (type) => type.replaceAll("_", " ");

/** @type {(type: string) => string} */
const one = (type) => `${/^[aeiou]/.test(type) ? "an" : "a"} ${singular(type)}`;

/** @type {(type: string) => string} */
export function plural(type) {
  if (type === "cavalry") return type;
  return type.endsWith("man") ? type.replace(/man$/, "men") : `${singular(type)}s`;
}

/** @type {(type: string, count: number) => string} Such as "2 spearmen". */
export const counted = (type, count) => (count === 1 ? one(type) : `${count} ${plural(type)}`);

/**
 * @param {number} x
 * @param {number} y
 * @param {Rules} rules
 * @returns {string} Which ninth of the map a position is in.
 */
export function region(x, y, rules) {
  const [column, row] = [x, y].map((along) => Math.floor((3 * (along + 0.5)) / rules.map_size));
  return REGIONS[Math.min(row, 2)][Math.min(column, 2)];
}

/**
 * @param {Unit} unit
 * @param {Scene} scene
 * @param {Rules} rules
 * @returns {Description} A part that does not apply is empty.
 */
export function describe(unit, scene, rules) {
  const job = unit.visible ? jobOf(unit, scene, rules) : _("Seen earlier, now under fog");
  if (unit.owner === null) {
    const role = _("Peasants gather gold here");
    return { name: _("Gold mine"), health: _("{n} gold left", { n: unit.hp }), job, role };
  }
  const values = { unit: singular(unit.type), n: unit.hp, total: rules.types[unit.type].hp };
  return {
    name: unit.owner === 0 ? _("Your {unit}", values) : _("Enemy {unit}", values),
    health: unit.finished ? _("{n} of {total} HP", values) : "",
    job,
    role: roleOf(unit.type, rules),
  };
}

/** @type {(unit: Unit, scene: Scene, rules: Rules) => string} */
function jobOf(unit, scene, rules) {
  const n = Math.floor(unit.progress * 100);
  if (!unit.finished) return _("Being built, {n}% done", { n });
  const target = scene.actors.get(unit.target)?.unit;
  switch (unit.order) {
    case "gather":
      return unit.carrying ? _("Carrying gold home") : _("Mining gold");
    case "attack":
      return target ? _("Attacking {unit}", { unit: one(target.type) }) : _("Attacking");
    case "build":
      return unit.making ? _("Building {unit}", { unit: one(unit.making) }) : _("Building");
    case "train":
      return unit.making
        ? _("Training {unit}, {n}% done", { unit: one(unit.making), n })
        : _("Training");
    case "move":
      return unit.goal
        ? _("Moving to the {region}", { region: region(...unit.goal, rules) })
        : _("Moving");
    default:
      return unit.owner === null ? "" : _("Idle");
  }
}

/** @type {(type: string, rules: Rules) => string} */
function roleOf(type, { types }) {
  const names = Object.keys(types);
  const sentences = [
    [(units) => _("Beats {units}", { units }), types[type].beats],
    [
      (units) => _("Beaten by {units}", { units }),
      names.filter((other) => types[other].beats.includes(type)),
    ],
    [
      (units) => _("Trains {units}", { units }),
      type === "peasant" ? [] : names.filter((other) => types[other].made_by === type),
    ],
  ]
    .filter(([, others]) => others.length > 0)
    .map(([say, others]) => say(LIST.format(others.map(plural))));
  if (type === "peasant") sentences.unshift(_("Mines and builds"));
  if (type === "guard_tower") sentences.unshift(_("Shoots enemies that come near"));
  return sentences.join(". ");
}
