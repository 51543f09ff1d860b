/**
 * @typedef {{colour: string, type: string, x: number, y: number}} Thing
 * @typedef {object} Frame Cells are numbered from 1, inside the wall.
 * @property {number} steps_left
 * @property {{x: number, y: number, faces: string}} robot
 * @property {Thing[]} objects
 * @property {number | null} picked An index into `objects`, like `target`.
 * @property {number | null} target
 * @property {"unparsed" | "unsatisfied" | "unreadable" | null} objection
 * @property {string | null} [unreadable] The words objected to.
 * @property {boolean} [looped] Whether the episode ended because the robot was getting nowhere.
 * @property {string | null} reading
 * @property {(number | null)[][] | null} values By row, then column.
 */

import { _ } from "../../texts.js";
import { element, part, setText } from "../dom.js";

const FLOOR = 6;
const TURNS = { east: 0, south: 90, west: 180, north: 270 };

/** @type {(frame: Frame | null) => string | null} Why the robot has stopped, if it must be said. */
function noticeOf(frame) {
  if (frame?.looped) return _("The robot was getting nowhere, and has stopped");
  const objections = {
    unparsed: _("The robot cannot work out what that asks for"),
    unsatisfied: _("The robot finds nothing here that fits"),
    unreadable: _("The robot cannot read “{words}”", { words: frame?.unreadable }),
  };
  return objections[frame?.objection] ?? null;
}

/** @type {(thing: Thing) => string} */
const nameOf = ({ colour, type }) => `${colour} ${type}`;

/** @type {(node: HTMLElement, cell: {x: number, y: number}) => void} */
function place(node, { x, y }) {
  node.style.translate = `${100 * (x - 1)}% ${100 * (y - 1)}%`;
}

/** BabyAI on the page: the room, and beside it the aim and how the instruction was read. */
export class View {
  opening = { slight: true };
  #root;
  #cells = Array.from({ length: FLOOR ** 2 }, () =>
    element("div", { className: "room-cell", ariaHidden: true }),
  );
  #things = element("ul", { ariaLabel: _("Objects in the room") });
  #robot = element("div", { className: "room-robot", role: "img" });
  #turned = 0; // degrees, never wrapped, so that the robot turns the short way
  /** @type {Frame | null} */
  #last = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    const floor = element("div", { className: "room-floor", dir: "ltr" });
    floor.append(...this.#cells, this.#things, this.#robot);
    part(root, "field").classList.add("room");
    part(root, "field").append(floor);
  }

  /** @type {(frame: Frame) => string[]} */
  show(frame) {
    const last = this.#last;
    this.#last = frame;
    if (!last) this.#things.append(...frame.objects.map((thing) => this.#draw(thing)));
    [...this.#things.children].forEach((node, index) => {
      node.classList.toggle("target", index === frame.target);
      node.classList.toggle("picked", index === frame.picked);
    });
    this.#showRobot(frame.robot);
    this.#showValues(frame.values);
    setText(part(this.#root, "steps"), String(frame.steps_left));
    if (frame.target !== null) {
      setText(part(this.#root, "aim"), nameOf(frame.objects[frame.target]));
    } else setText(part(this.#root, "expression"), frame.reading ?? "Nothing yet");
    const notice = noticeOf(frame);
    return notice && notice !== noticeOf(last) ? [notice] : [];
  }

  /** The robot is the only unit, and moves at once. */
  highlight() {}

  /** @type {(thing: Thing) => HTMLElement} */
  #draw(thing) {
    const node = element("li", { className: `room-thing ${thing.colour} ${thing.type}` });
    // In words too, so that nothing rests on telling colours apart.
    node.append(element("span", { textContent: nameOf(thing), translate: false }));
    place(node, thing);
    return node;
  }

  /** @param {Frame["robot"]} robot */
  #showRobot(robot) {
    this.#turned += ((((TURNS[robot.faces] - this.#turned) % 360) + 540) % 360) - 180;
    this.#robot.style.rotate = `${this.#turned}deg`;
    this.#robot.ariaLabel = _("Robot in column {x}, row {y}, facing {faces}", robot);
    place(this.#robot, robot);
  }

  /** @param {Frame["values"]} values Shaded from the room's lowest to its highest. */
  #showValues(values) {
    const flat = values?.flat() ?? [];
    const known = flat.filter((value) => value !== null);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    this.#cells.forEach((cell, index) => {
      const value = flat[index] ?? null;
      cell.style.setProperty("--heat", value === null ? 0 : (value - low) / (high - low || 1));
      cell.dataset.value = value?.toFixed(2) ?? "";
    });
  }
}
