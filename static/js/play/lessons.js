/** @import { Announcer } from "./announcer.js" */
/** @import { Lesson } from "./types.js" */

import { _, translated } from "../texts.js";
import { onPress, part, setText } from "./dom.js";

const STALL_MS = 25_000;

/** The tutorial's card. The server decides when a lesson is done. */
export class Lessons {
  #root;
  #lessons;
  #announcer;
  #index = -1;
  #asked = false;
  #stall = 0;

  /**
   * @param {HTMLElement} root
   * @param {Lesson[]} lessons
   * @param {Announcer} announcer
   * @param {{pick: (text: string) => void, skip: (lesson: number) => void}} listener
   */
  constructor(root, lessons, announcer, listener) {
    this.#root = root;
    this.#lessons = lessons;
    this.#announcer = announcer;
    onPress(part(root, "lesson-command"), () => listener.pick(lessons[this.#index].command));
    onPress(part(root, "lesson-skip"), () => listener.skip(this.#index));
  }

  /**
   * @param {number} index Past the last lesson, the card goes.
   * @param {boolean} [asked] Whether its command has been given, in any words.
   */
  show(index, asked = false) {
    if (index === this.#index && asked === this.#asked) return;
    [this.#index, this.#asked] = [index, asked];
    clearTimeout(this.#stall);
    const lesson = this.#lessons[index];
    this.#root.hidden = !lesson;
    if (!lesson) return;
    const count = _("Step {n} of {total}", { n: index + 1, total: this.#lessons.length });
    const title = translated(lesson.title);
    const prompt = `${translated(lesson.text)} ${_("Type or click this command:")}`;
    const text = asked ? translated(lesson.waiting) : prompt;
    setText(part(this.#root, "lesson-count"), count);
    setText(part(this.#root, "lesson-title"), title);
    setText(part(this.#root, "lesson-text"), text);
    setText(part(this.#root, "lesson-command"), lesson.command);
    part(this.#root, "lesson-command").classList.toggle("primary", !asked);
    this.#announcer.say(asked ? text : `${count}: ${title}. ${text} ${lesson.command}`);
    const nudge = _("Click the command below, or type it in the box and press Enter.");
    this.#hintLater(_("Hint: {hint}", { hint: asked ? translated(lesson.hint) : nudge }));
  }

  /** @param {string} words */
  #hintLater(words) {
    const hint = part(this.#root, "lesson-hint");
    hint.hidden = true;
    clearTimeout(this.#stall);
    this.#stall = setTimeout(() => {
      setText(hint, words);
      hint.hidden = false;
      this.#announcer.say(words);
    }, STALL_MS);
  }
}
