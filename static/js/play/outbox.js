/**
 * @import { Entry } from "./types.js"
 * @typedef {{id: string, event: string, message: object}} Unsaved
 */

import { keep, recall } from "../kept.js";

/** What the player has done in one game and the server has not saved yet. It outlasts a reload. */
export class Outbox {
  /** @type {Unsaved[]} Oldest first. */
  items;
  #key;

  /** @param {string} gameId */
  constructor(gameId) {
    this.#key = `play-unsaved:${gameId}`;
    this.items = recall(this.#key) ?? [];
  }

  /** @type {(event: string, fields: object) => Unsaved} */
  add(event, fields) {
    // randomUUID is missing on plain HTTP.
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    // Done names the command that it ends, and so needs no id.
    const item = { id, event, message: event === "done" ? fields : { id, ...fields } };
    // Sent again, an older vote could overwrite the newer one.
    const isOutdated = (old) =>
      old.event === event && "command" in fields && old.message.command === fields.command;
    this.#set([...this.items.filter((old) => !isOutdated(old)), item]);
    return item;
  }

  /** @param {Entry[]} entries From the game's log, which holds only what is saved. */
  acknowledge(entries) {
    const isSaved = ({ id, event, message }) =>
      entries.some((entry) =>
        event === "done" ? entry.number > message.command : entry.id === id,
      );
    this.remove(isSaved);
  }

  /** @type {(test: (item: Unsaved) => boolean) => Unsaved[]} Returns those that it removed. */
  remove(test) {
    const removed = this.items.filter(test);
    if (removed.length) this.#set(this.items.filter((item) => !removed.includes(item)));
    return removed;
  }

  /** @type {(event: string) => object[]} */
  messages(event) {
    return this.items.filter((item) => item.event === event).map((item) => item.message);
  }

  /** @param {Unsaved[]} items */
  #set(items) {
    this.items = items;
    keep(this.#key, items.length ? items : null);
  }
}
