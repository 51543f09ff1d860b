/** @import { Refusal, Update } from "./types.js" */

import { io } from "../../vendor/socket.io.esm.min.js";

const RETRY_MS = 2000;
const SILENCE_MS = 4000; // a running game sends five updates a second
const GIVE_UP_MS = 6000; // of further silence, before a new socket is tried

/**
 * @typedef {"connecting" | "live" | "lost" | "idle" | "replaced" | "closed"} Link
 * @typedef {object} Listener
 * @property {(update: Update, fresh: boolean) => boolean} update `fresh`: the first since joining.
 *   Returns whether the game is running.
 * @property {(refusal: Refusal, message?: object) => void} refused
 * @property {() => void} linkChanged
 */

/** The socket. Commands and votes are sent again after each reconnection, until they are saved. */
export class Connection {
  /** @type {Link} */
  link = "connecting";
  #socket = io({ transports: ["websocket"], reconnectionDelayMax: 3000 });
  /** @type {Map<string, {event: string, message: object}>} */
  #unsaved = new Map();
  #gameId;
  #listener;
  #joined = false;
  #asked = false;
  #typing = false;
  #silence = 0;

  /**
   * @param {string} gameId
   * @param {Listener} listener
   */
  constructor(gameId, listener) {
    this.#gameId = gameId;
    this.#listener = listener;
    this.#socket.on("connect", () => this.#join());
    this.#socket.on("disconnect", () => this.#lose());
    this.#socket.on("connect_error", () => this.#lose());
    this.#socket.on("replaced", () => this.#close("replaced"));
    this.#socket.on("refused", (refusal) => this.#refused(refusal));
    this.#socket.on("update", (update, acknowledge) => {
      acknowledge?.();
      this.#updated(update);
    });
    document.addEventListener("visibilitychange", () => {
      if (this.#asked) this.#socket.emit("hold", { reason: "hidden", on: document.hidden });
      else this.#join();
    });
  }

  /** Takes the game back from another tab, or opens it again after a break. */
  reclaim() {
    this.#setLink("connecting");
    this.#socket.connect();
  }

  /** @type {(text: string | null, source: string) => string} Returns the command's id. */
  command(text, source) {
    return this.#deliver("command", { text, source });
  }

  /** @type {(command: number, followed: boolean) => void} */
  vote(command, followed) {
    // Sent again, an older vote could overwrite the newer one.
    for (const [id, { message }] of this.#unsaved) {
      if (message.command === command) this.#unsaved.delete(id);
    }
    this.#deliver("vote", { command, followed });
  }

  /** @param {boolean} typing */
  setTyping(typing) {
    if (typing === this.#typing) return;
    this.#typing = typing;
    if (this.#asked) this.#socket.emit("hold", { reason: "typing", on: typing });
  }

  /** @type {(event: string, message?: object) => void} For what is pointless if it comes late. */
  send(event, message = {}) {
    if (this.#joined) this.#socket.emit(event, message);
  }

  /** @returns {{event: string, message: object}[]} */
  get unsaved() {
    return [...this.#unsaved.values()];
  }

  /** @type {(event: string, fields: object) => string} */
  #deliver(event, fields) {
    // randomUUID is missing on plain HTTP.
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const message = { id, ...fields };
    this.#unsaved.set(id, { event, message });
    if (this.link === "idle") this.reclaim();
    this.send(event, message);
    return id;
  }

  /** A tab in the background waits, or its reconnection would take the game from the one in use. */
  #join() {
    if (document.hidden || this.#asked || !this.#socket.connected) return;
    this.#asked = true;
    this.#socket.emit("join", { game: this.#gameId, typing: this.#typing });
  }

  /** @param {Update} update */
  #updated(update) {
    const fresh = !this.#joined;
    for (const entry of update.entries) this.#unsaved.delete(entry.id);
    if (fresh && "frame" in update) {
      this.#joined = true;
      for (const { event, message } of this.#unsaved.values()) this.send(event, message);
    }
    clearTimeout(this.#silence);
    this.link = "live";
    if (this.#listener.update(update, fresh)) {
      this.#silence = setTimeout(() => this.#suspect(), SILENCE_MS);
    }
  }

  /** A dead connection can look open for most of a minute. */
  #suspect() {
    this.#setLink("lost");
    this.#silence = setTimeout(() => this.#socket.disconnect().connect(), GIVE_UP_MS);
  }

  /** @param {Refusal} refusal */
  #refused(refusal) {
    if (refusal.code === "unavailable") {
      this.#lose();
      setTimeout(() => this.#join(), RETRY_MS);
      return;
    }
    if (refusal.code === "idle") {
      // The server gave up the room of a game that had not begun. A command may have crossed that.
      this.#close("idle");
      if (this.#unsaved.size) this.reclaim();
      return;
    }
    if (refusal.code === "not_joined" || refusal.code === "replaced") return;
    const message = this.#unsaved.get(refusal.id)?.message;
    this.#unsaved.delete(refusal.id);
    this.#listener.refused(refusal, message);
    if (refusal.code === "not_yours" || refusal.code === "broken") this.#close("closed");
  }

  #lose() {
    this.#joined = this.#asked = false;
    clearTimeout(this.#silence);
    if (this.link === "live" || this.link === "connecting") this.#setLink("lost");
  }

  /** @param {Link} link */
  #close(link) {
    this.#setLink(link);
    this.#socket.disconnect();
  }

  /** @param {Link} link */
  #setLink(link) {
    this.link = link;
    this.#listener.linkChanged();
  }
}
