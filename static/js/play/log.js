/** @import { CommandEntry, Config, Entry, ReplyEntry } from "./types.js" */

import { _, translated } from "../texts.js";
import { clockTime, element, onPress, part, setText } from "./dom.js";

export const NO_ANSWER = _("No answer came, so this command was not carried out.");
const FOLLOW_PIXELS = 40; // scrolled up further than this, the reader is left where they are
const ORDER_PIXELS = 64; // of the log's height, that a read-back must leave for the newest orders

/** @type {(command: CommandEntry, config: Config) => string} Empty if there is none. */
export function warningFor({ not_understood: unread, recognised }, config) {
  // The isolates keep right-to-left words from reordering the quotation marks.
  const words = unread.map((each) => `“\u2068${each}\u2069”`).join(", ");
  if (words) return _("Not understood: {words}", { words });
  if (recognised !== false) return "";
  return config.lessons.length
    ? _("The practice partner takes only the tutorial's commands.")
    : _("The executor knows none of these words.");
}

/** The list of commands, each with its vote and the orders given under it. */
export class Log {
  /** @type {CommandEntry[]} The saved ones, in order. */
  commands = [];
  /** @type {Map<number, boolean>} By command number. */
  votes = new Map();
  votesClosed = false;
  /** @type {Map<number, boolean>} Those that the server has acknowledged. */
  #savedVotes = new Map();
  #root;
  #list;
  #config;
  #onVote;
  #onSeek;
  #following = true;
  /** @type {Map<number, HTMLElement>} By command number; 0 is the autopilot before the first. */
  #items = new Map();
  /** @type {Map<string, HTMLElement>} By id. */
  #unsaved = new Map();

  /**
   * @param {HTMLElement} root
   * @param {Config} config
   * @param {{vote?: (command: number, followed: boolean) => void, seek?: (tick: number) => void}}
   *   listener A replay seeks, and scrolls by `point` instead of following the newest line.
   */
  constructor(root, config, { vote, seek }) {
    this.#root = root;
    this.#list = root.querySelector("ol");
    this.#config = config;
    this.#onVote = vote;
    this.#onSeek = seek;
    if (!vote) return;
    const size = () => `${root.clientWidth} ${root.clientHeight}`;
    let [lastTop, lastSize] = [0, ""];
    root.addEventListener("scroll", () => {
      const atEnd = root.scrollHeight - root.scrollTop - root.clientHeight < FOLLOW_PIXELS;
      // Lines added since the last scroll also leave the end out of view, but move nothing up.
      // A change of layout can move it up, but that is not the reader's doing.
      if (atEnd || (root.scrollTop < lastTop && size() === lastSize)) this.#following = atEnd;
      lastTop = root.scrollTop;
    });
    const resizes = new ResizeObserver(() => {
      this.#fitGist();
      if (this.#following) root.scrollTop = root.scrollHeight;
      [lastTop, lastSize] = [root.scrollTop, size()];
    });
    for (const box of [root, this.#list]) resizes.observe(box);
  }

  clear() {
    this.commands = [];
    for (const map of [this.votes, this.#savedVotes, this.#items, this.#unsaved]) map.clear();
    this.#list.replaceChildren();
  }

  /** @type {(id: string, text: string | null) => void} Shows a command before it is saved. */
  addUnsaved(id, text) {
    const item = this.#newItem(text);
    item.dataset.state = "unsaved";
    part(item, "note").textContent = _("Sending…");
    this.#unsaved.set(id, item);
    this.#list.append(item);
    this.#following = true;
  }

  /** @param {string} id */
  dropUnsaved(id) {
    this.#unsaved.get(id)?.remove();
    this.#unsaved.delete(id);
  }

  /** @param {Entry[]} entries */
  add(entries) {
    for (const entry of entries) {
      if (entry.kind === "command") this.#addCommand(entry);
      else if (entry.kind === "order") this.#addOrder(translated(entry.text));
      else if (entry.kind === "reply") this.#addReply(entry);
      else if (entry.kind === "vote") this.showVote(entry.command, entry.followed, true);
      else this.#close(_("until the end"));
    }
  }

  /** @type {(command: number, followed: boolean | null, saved: boolean) => void} */
  showVote(command, followed, saved) {
    const group = part(this.#items.get(command), "vote");
    for (const votes of saved ? [this.votes, this.#savedVotes] : [this.votes]) {
      if (followed === null) votes.delete(command);
      else votes.set(command, followed);
    }
    if (followed !== null) group.hidden = false;
    if (followed === null && saved) delete group.dataset.saved;
    else group.dataset.saved = saved;
    for (const button of group.querySelectorAll("button")) {
      button.ariaPressed = (button.value === "yes") === followed;
    }
  }

  /** @param {string[]} lines Why the command in force is held up. */
  showWaits(lines) {
    const item = this.#items.get(this.commands.length);
    if (item) setText(part(item, "waits"), lines.join("\n"));
  }

  /** Goes back to the saved votes, and takes no more. */
  closeVotes() {
    this.votesClosed = true;
    this.votes.clear();
    for (const button of this.#list.querySelectorAll('[data-part="vote"] button')) {
      Object.assign(button, { disabled: true, ariaPressed: false });
    }
    for (const [command, followed] of this.#savedVotes) this.showVote(command, followed, true);
  }

  /** @param {number} command Marks this one as in force, and scrolls to it. For replays. */
  point(command) {
    for (const [number, item] of this.#items) {
      item.dataset.state = number === command ? "current" : "replaced";
    }
    const item = this.#items.get(command);
    this.#root.scrollTop = item ? item.offsetTop - this.#root.clientHeight / 12 : 0;
  }

  #fitGist() {
    const item = this.#items.get(this.commands.length);
    if (!item) return;
    const gist = part(item, "gist");
    const height = [...gist.children].reduce((sum, line) => sum + line.offsetHeight, 0);
    gist.classList.toggle("fits", height + ORDER_PIXELS <= this.#root.clientHeight);
  }

  /** @param {CommandEntry} command */
  #addCommand(command) {
    const time = clockTime(command.tick, this.#config.ticksPerSecond);
    this.#close(_("replaced at {time}", { time }));
    this.dropUnsaved(command.id);
    const item = this.#newItem(command.text);
    part(item, "note").textContent = item.dataset.time = time;
    if (this.#onSeek) {
      const text = part(item, "text");
      const button = element("button", { type: "button", textContent: text.textContent });
      text.replaceChildren(button);
      item.addEventListener("click", () => this.#onSeek(command.tick));
    }
    const reading = part(item, "reading");
    for (const line of command.read_back) reading.appendChild(element("li")).textContent = line;
    reading.hidden = !command.read_back.length;
    part(item, "warning").textContent = warningFor(command, this.#config);
    part(item, "warning").hidden = !part(item, "warning").textContent;
    const group = part(item, "vote");
    group.hidden = command.text === null || !this.#onVote || this.#config.manual;
    group.ariaLabel = _("Was “{command}” followed?", { command: command.text });
    for (const button of group.querySelectorAll("button")) {
      button.disabled = !this.#onVote || this.votesClosed;
      onPress(button, () => this.#onVote(command.number, button.value === "yes"));
    }
    this.commands.push(command);
    this.#insert(command.number, item);
  }

  /** @param {ReplyEntry} reply */
  #addReply({ command, text }) {
    const line = part(this.#items.get(command), text === null ? "warning" : "reply");
    Object.assign(line, { hidden: false, textContent: text ?? NO_ANSWER });
  }

  /** @param {string} text */
  #addOrder(text) {
    const number = this.commands.length;
    if (!this.#items.has(number)) this.#insert(number, this.#newItem(null));
    const orders = part(this.#items.get(number), "orders");
    let line = orders.lastElementChild;
    if (line?.dataset.text !== text) {
      line = orders.appendChild(element("li"));
      Object.assign(line.dataset, { text, times: 0 });
    }
    const times = ++line.dataset.times;
    setText(line, times > 1 ? `${text} ×${times}` : text);
  }

  /** @param {string} words How the command in force came to its end. */
  #close(words) {
    const item = this.#items.get(this.commands.length);
    if (!item) return;
    item.dataset.state = "replaced";
    part(item, "note").textContent = [item.dataset.time, words].filter(Boolean).join(" · ");
    setText(part(item, "waits"), "");
  }

  /** @type {(number: number, item: HTMLElement) => void} */
  #insert(number, item) {
    item.dataset.state = "current";
    this.#items.set(number, item);
    this.#list.insertBefore(item, this.#unsaved.values().next().value ?? null);
  }

  /** @type {(text: string | null) => HTMLElement} */
  #newItem(text) {
    const item = this.#root.querySelector("template").content.firstElementChild.cloneNode(true);
    item.classList.toggle("autopilot", text === null);
    part(item, "text").textContent = text ?? _("Autopilot");
    part(item, "text").title = text ?? "";
    return item;
  }
}
