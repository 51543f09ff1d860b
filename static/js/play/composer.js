/** @import { Config } from "./types.js" */

import { keep, recall } from "../kept.js";
import { _ } from "../texts.js";
import { onPress, part, setText } from "./dom.js";

const REPEAT_MS = 200; // the least time between steps while Enter is held
const VOTE_KEYS = { ArrowUp: true, ArrowDown: false }; // with Alt: any character may begin a command
const PASTES = ["insertFromPaste", "insertFromDrop"];

/**
 * @typedef {object} Listener
 * @property {(text: string, source: string) => void} command
 * @property {() => boolean} goOn Enter on an empty box. Returns whether that meant anything.
 * @property {(typing: boolean) => void} typing
 * @property {(followed: boolean) => void} vote
 * @property {() => void} escape
 */

/** The command box, its keys and the example commands. */
export class Composer {
  #root;
  #box;
  #config;
  #draftKey;
  #listener;
  /** @type {{text: string, source: string}[]} */
  #history = [];
  #recalled = 0; // how far back in the history; 0 is the draft
  #draft = "";
  #source = "typed";
  #lastEnter = 0;
  // On a touch screen, focus would cover the field with a keyboard.
  #keepsFocus = matchMedia("(pointer: fine)").matches;

  /**
   * @param {HTMLElement} root
   * @param {string} gameId
   * @param {Config} config
   * @param {Listener} listener
   */
  constructor(root, gameId, config, listener) {
    this.#root = root;
    this.#box = root.querySelector("input");
    this.#config = config;
    this.#draftKey = `play-draft:${gameId}`;
    this.#listener = listener;
    root.querySelector("form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    this.#box.addEventListener("input", ({ inputType }) => {
      const text = this.#box.value;
      const pasted = PASTES.includes(inputType) || this.#source === "pasted";
      this.#put(text, text && pasted ? "pasted" : "typed");
    });
    this.#box.addEventListener("keydown", (event) => {
      // Safari ends a composition before the Enter that confirms it, which has key code 229.
      if (event.isComposing || event.keyCode === 229) {
        if (event.key === "Enter") event.preventDefault();
      } else if (this.#press(event)) event.preventDefault();
    });
    for (const example of part(root, "examples").children) {
      onPress(example, () => this.pick(example.value)); // its label may have been translated
    }
    document.addEventListener("keydown", (event) => this.#catchStrayKey(event));
    // On a slow line, the player may have begun to type before this script came.
    const draft = this.#box.value ? null : recall(this.#draftKey);
    this.#put(draft?.text ?? this.#box.value, draft?.source ?? "typed");
    this.focus();
  }

  focus() {
    if (this.#keepsFocus) this.#box.focus({ preventScroll: true });
  }

  /** @param {string} text An example to send. It leaves the draft in the box. */
  pick(text) {
    this.#send(text, "picked");
    this.focus();
  }

  /** @param {{text: string | null, source: string}[]} commands What Up recalls after a reload. */
  remember(commands) {
    this.#history = commands.filter((command) => command.text !== null);
  }

  /** @type {(words: string, text?: string | null) => void} A refused text returns to the box. */
  refuse(words, text) {
    if (text && !this.#box.value) this.#put(text, "typed");
    setText(part(this.#root, "refusal"), ""); // so that the same words are read out again
    setText(part(this.#root, "refusal"), words);
  }

  /** @type {(text: string, source: string) => void} */
  #put(text, source) {
    if (this.#box.value !== text) this.#box.value = text;
    this.#source = source;
    keep(this.#draftKey, text ? { text, source } : null);
    const completion = this.#completion();
    part(this.#root, "completion").hidden = !completion;
    part(this.#root, "keys").hidden = Boolean(completion);
    setText(part(this.#root, "completed"), completion ?? "");
    setText(part(this.#root, "refusal"), "");
    const goesOn = this.#config.pace === "step" && !text;
    setText(part(this.#root, "send"), goesOn ? _("Go on") : _("Send"));
    this.#listener.typing(text !== "");
  }

  /** @returns {string | undefined} */
  #completion() {
    const typed = this.#box.value.trimStart().toLowerCase();
    if (!typed) return undefined;
    const fits = this.#config.examples.filter((each) => each.toLowerCase().startsWith(typed));
    // A whole example completes to nothing, so that Tab can always leave the box.
    return fits.some((each) => each.length === typed.length) ? undefined : fits[0];
  }

  #submit() {
    const text = this.#box.value;
    const length = [...text].length;
    const limit = this.#config.maxLength;
    if (length > limit) {
      const values = { limit, n: length.toLocaleString("en") };
      this.refuse(_("A command can have up to {limit} characters. This one has {n}.", values));
    } else if (text.trim()) {
      this.#send(text, this.#source);
      this.#put("", "typed");
    } else {
      this.#put("", "typed");
      if (!this.#listener.goOn()) this.refuse(_("Type a command first."));
    }
    this.focus();
  }

  /** @type {(text: string, source: string) => void} */
  #send(text, source) {
    this.#history.push({ text, source });
    this.#recalled = 0;
    setText(part(this.#root, "refusal"), "");
    this.#listener.command(text, source);
  }

  /** @type {(event: KeyboardEvent) => boolean} Returns whether the key is used up. */
  #press(event) {
    if (event.ctrlKey || event.metaKey) return false;
    const { key } = event;
    const empty = this.#box.value === "";
    if (event.altKey) {
      const votes = empty && key in VOTE_KEYS;
      if (votes && !event.repeat) this.#listener.vote(VOTE_KEYS[key]);
      return votes;
    }
    if (key === "Enter") {
      if (event.repeat && event.timeStamp - this.#lastEnter < REPEAT_MS) return true;
      this.#lastEnter = event.timeStamp;
      return false;
    }
    if (key === "ArrowUp" || key === "ArrowDown") this.#recall(key === "ArrowUp" ? 1 : -1);
    else if (key === "Tab" && !event.shiftKey && this.#completion()) {
      this.#put(this.#completion(), "picked");
    } else if (key === "Escape" && !empty) this.#put("", "typed");
    else if (key === "Escape") event.repeat || this.#listener.escape();
    else return false;
    return true;
  }

  /** @param {number} step 1 is one command further back. */
  #recall(step) {
    const back = this.#recalled + step;
    if (back < 0 || back > this.#history.length) return;
    if (this.#recalled === 0) this.#draft = this.#box.value;
    this.#recalled = back;
    const { text, source } = back
      ? this.#history.at(-back)
      : { text: this.#draft, source: "typed" };
    this.#put(text, source);
  }

  /** @param {KeyboardEvent} event A letter typed anywhere on the page goes into the box. */
  #catchStrayKey(event) {
    const letter = event.key?.length === 1 && event.key !== " ";
    if (!letter || event.ctrlKey || event.metaKey || event.altKey || this.#root.hidden) return;
    if (event.target.closest("input, textarea, select, dialog")) return;
    this.#box.focus({ preventScroll: true });
  }
}
