/** @import { Refusal, Update } from "./types.js" */

import { Outbox } from "./outbox.js";
import { isPolling, openSocket } from "./socket.js";

const RETRY_MS = 2000;
const SILENCE_MS = 4000; // a running game sends five updates a second, and any write is answered
const GIVE_UP_MS = 6000; // of further silence, before a new socket is tried

/**
 * @typedef {"connecting" | "live" | "lost" | "idle" | "replaced" | "closed"} Link
 * @typedef {object} Listener
 * @property {(update: Update, fresh: boolean) => boolean} update `fresh`: the first since joining.
 *   Returns whether the game is running.
 * @property {(refusal: Refusal, message?: object) => void} refused
 * @property {() => void} linkChanged
 */

/** The socket. What is delivered is sent again after each reconnection, until it is saved. */
export class Connection {
  /** @type {Link} */
  link = "connecting";
  outbox;
  #socket = openSocket();
  #gameId;
  #listener;
  #joined = false;
  #asked = false;
  #typing = false;
  #silence = 0; // a timer, while word from the server is due

  /**
   * @param {string} gameId
   * @param {Listener} listener
   */
  constructor(gameId, listener) {
    this.outbox = new Outbox(gameId);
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

  /** @type {(event: string, fields: object) => string} For what must arrive. Returns its id. */
  deliver(event, fields) {
    const { id, message } = this.outbox.add(event, fields);
    if (this.link === "idle") this.reclaim();
    this.send(event, message);
    if (this.#joined && !this.#silence) this.#expect(true);
    return id;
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

  /** A tab in the background waits, or its reconnection would take the game from the one in use. */
  #join() {
    if (document.hidden || this.#asked || !this.#socket.connected) return;
    this.#asked = true;
    const polling = isPolling(this.#socket);
    this.#socket.emit("join", { game: this.#gameId, typing: this.#typing, polling });
  }

  /** @param {Update} update */
  #updated(update) {
    const fresh = !this.#joined;
    this.outbox.acknowledge(update.entries);
    if (fresh && "frame" in update) {
      this.#joined = true;
      for (const { event, message } of this.outbox.items) this.send(event, message);
    }
    this.link = "live";
    const running = this.#listener.update(update, fresh);
    const saving = this.outbox.items.length > 0 && update.holds?.includes("storage") === false;
    this.#expect(running || saving);
  }

  /** @param {boolean} due Whether the server should be heard from soon. */
  #expect(due) {
    clearTimeout(this.#silence);
    this.#silence = due ? setTimeout(() => this.#suspect(), SILENCE_MS) : 0;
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
      if (this.outbox.items.length) this.reclaim();
      return;
    }
    if (refusal.code === "not_joined" || refusal.code === "replaced") return;
    const [item] = this.outbox.remove(({ id }) => id === refusal.id);
    if (this.#joined) {
      this.link = "live";
      this.#expect(false);
    }
    this.#listener.refused(refusal, item?.message);
    if (refusal.code === "not_yours" || refusal.code === "broken") this.#close("closed");
  }

  #lose() {
    this.#joined = this.#asked = false;
    this.#expect(false);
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
