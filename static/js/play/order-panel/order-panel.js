/**
 * @import { Battlefield } from "../../battlefield/battlefield.js"
 * @import { Frame, Unit } from "../../battlefield/types.js"
 * @import { Config } from "../types.js"
 * @import { Spot } from "./gestures.js"
 * @import { Answer, Wish } from "./orders.js"
 * @typedef {{order: (order: Wish) => void, done: () => void, wait: () => void}} Listener
 */

import { counted } from "../../battlefield/describe.js";
import { _ } from "../../texts.js";
import { onPress, part, setText } from "../dom.js";
import { listen } from "./gestures.js";
import { isMobile, make, nameOf, obstacle, ownUnits, sendTo, stop } from "./orders.js";

/** @type {Record<string, (unit: Unit) => boolean>} Of the units that can walk. */
const GROUPS = {
  peasants: (unit) => unit.type === "peasant",
  idle: (unit) => unit.type === "peasant" && unit.order === "idle",
  army: (unit) => unit.type !== "peasant",
};

/** The player as executor: their selection, and the buttons that give orders. */
export class OrderPanel {
  #root;
  #rules;
  #battlefield;
  #listener;
  /** @type {Frame | null} */
  #frame = null;
  /** @type {Set<number>} */
  #ids = new Set();
  #box;
  /** @type {string | null} The building whose site the next click picks. */
  #placing = null;

  /**
   * @param {HTMLElement} root
   * @param {Config} config
   * @param {Battlefield} battlefield
   * @param {Listener} listener
   */
  constructor(root, config, battlefield, listener) {
    this.#root = root;
    this.#rules = config.rules;
    this.#battlefield = battlefield;
    this.#listener = listener;
    listen(root.querySelector(".battlefield-board"), battlefield, {
      click: (spot, more) => this.#click(spot, more),
      tap: (spot, more) => this.#tap(spot, more),
      rightClick: (spot) => (this.#placing ? this.#place(null) : this.#send(spot)),
      drag: (box) => {
        this.#box = box;
        this.#render();
      },
      box: (box, more) => this.#select(this.#mobile(battlefield.within(box)), more),
    });
    onPress(part(root, "done"), listener.done);
    part(root, "order-panel").addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      if (button) this.#press(button.dataset);
    });
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.#select([]));
  }

  /** @param {Frame} frame */
  show(frame) {
    this.#frame = frame;
    part(this.#root, "order-panel").disabled = false;
    this.#render();
  }

  /** @param {boolean} waiting Whether the game stands still for a new command. */
  setWaiting(waiting) {
    part(this.#root, "wait").ariaDisabled = !waiting;
  }

  /** @param {string} words */
  refuse(words) {
    part(this.#root, "refusal").textContent = words;
  }

  focus() {
    part(this.#root, "done").focus({ preventScroll: true });
  }

  get #selected() {
    return this.#frame ? ownUnits(this.#frame).filter(({ id }) => this.#ids.has(id)) : [];
  }

  /** @type {(units: Unit[]) => Unit[]} */
  #mobile(units) {
    return units.filter((unit) => unit.owner === 0 && isMobile(this.#rules, unit));
  }

  /** @param {DOMStringMap} button */
  #press({ part: name, group, what, towards }) {
    this.refuse("");
    if (group) this.#select(this.#mobile(this.#frame.units).filter(GROUPS[group]));
    else if (what) this.#make(what);
    else if (towards) {
      const [x, y] = [...towards].map((third) => ((+third + 0.5) * this.#rules.map_size) / 3 - 0.5);
      this.#tap({ at: { x, y } });
    } else if (name === "beside") this.#build();
    else if (name === "stop") this.#give(stop(this.#rules, this.#selected));
    else if (name === "wait") this.#listener.wait();
  }

  /** @type {(spot: Spot, more: boolean) => void} */
  #click({ at, unit }, more) {
    if (this.#placing) this.#build(at);
    else if (more && this.#ids.delete(unit?.id)) this.#render();
    else this.#select(unit?.owner === 0 ? [unit] : [], more);
  }

  /** @type {(spot: Spot, more?: boolean) => void} */
  #tap(spot, more) {
    if (this.#placing || spot.unit?.owner === 0) this.#click(spot, more);
    else this.#send(spot);
  }

  /** @param {Spot} spot */
  #send({ at, unit }) {
    this.#give(sendTo(this.#rules, this.#selected, at, unit));
  }

  /** @param {string} what */
  #make(what) {
    const answer = make(this.#rules, this.#frame, this.#selected, what);
    if (answer.kind === "build") this.#place(this.#placing === what ? null : what);
    else this.#give(answer);
  }

  /** @param {Spot["at"]} [site] */
  #build(site) {
    const button = this.#root.querySelector(`[data-what="${this.#placing}"]`);
    if (document.activeElement === part(this.#root, "beside")) button.focus();
    this.#give(make(this.#rules, this.#frame, this.#selected, this.#placing, site));
  }

  /** @param {string | null} what */
  #place(what) {
    this.#placing = what;
    this.#render();
  }

  /** @type {(units: Unit[], more?: boolean) => void} */
  #select(units, more) {
    if (!more) this.#ids.clear();
    for (const { id } of units) this.#ids.add(id);
    this.#box = undefined;
    this.refuse("");
    this.#place(null);
  }

  /** @param {Answer} answer */
  #give(answer) {
    this.refuse(answer.kind ? "" : answer);
    if (answer.kind) this.#listener.order(answer);
    this.#place(null);
  }

  #render() {
    if (!this.#frame) return;
    const [selected, placing] = [this.#selected, this.#placing];
    this.#battlefield.select([...this.#ids], this.#box);
    const counts = new Map();
    for (const { type } of selected) counts.set(type, (counts.get(type) ?? 0) + 1);
    const units = [...counts].map(([type, count]) => counted(type, count)).join(", ");
    let words = units ? _("Selected: {units}", { units }) : _("Nothing selected");
    if (placing) words = _("Pick a site for the {building}", { building: nameOf(placing) });
    setText(part(this.#root, "selection"), words);
    part(this.#root, "beside").hidden = !placing;
    this.#root.classList.toggle("placing", Boolean(placing));
    for (const button of this.#root.querySelectorAll("[data-what]")) {
      // Not disabled outright: a press then says what is missing.
      button.ariaDisabled = Boolean(obstacle(this.#rules, this.#frame, button.dataset.what));
      button.classList.toggle("chosen", button.dataset.what === placing);
    }
  }
}
