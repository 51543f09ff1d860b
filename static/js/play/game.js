/** The page of a live game: joins the socket to what is on screen. */

/** @import { Config, Entry, Refusal, Update } from "./types.js" */

import { _, translated } from "../texts.js";
import { Announcer } from "./announcer.js";
import { Composer } from "./composer.js";
import { Connection } from "./connection.js";
import { part, setText } from "./dom.js";
import { Lessons } from "./lessons.js";
import { Log, NO_ANSWER, warningFor } from "./log.js";
import { showResult } from "./result.js";
import { followViewport, Sheets } from "./screen.js";
import { gameStatus } from "./status.js";

const root = document.querySelector(".play");
/** @type {Config} */
const config = JSON.parse(root.dataset.config);
const state = { holds: [], place: 0, over: false, closing: "", frame: "", title: "" };
const { gameId } = root.dataset;
let awaitingFirstOrder = false;
/** @type {Set<string>} Those read out under the command in force. */
const announcedWaits = new Set();
/** @type {HTMLElement | null} The way out that was chosen while votes were still unsaved. */
let leavingBy = null;

followViewport();
const sheets = new Sheets(root);

const [{ View }, { OrderPanel }] = await Promise.all([
  import(`./worlds/${config.world}.js`),
  config.manual ? import("./order-panel/order-panel.js") : {},
]);
/** @type {import("./types.js").View} */
const view = new View(root, config);
const announcer = new Announcer(root);
const log = new Log(part(root, "log"), config, { vote });
const connection = new Connection(gameId, { update, refused, linkChanged: render });
const { outbox } = connection;
const orderPanel =
  OrderPanel &&
  new OrderPanel(root, config, view.battlefield, {
    order: (order) => connection.deliver("order", order),
    done: () => log.commands.length && connection.deliver("done", { command: log.commands.length }),
    wait: () => connection.send("go_on"),
  });
const composer =
  orderPanel ??
  new Composer(part(root, "composer"), gameId, config, {
    command,
    goOn,
    typing: (typing) => config.pace === "typing" && connection.setTyping(typing),
    vote: voteOnLast,
    escape: togglePause,
  });
const lessons =
  part(root, "lesson") &&
  new Lessons(part(root, "lesson"), config.lessons, announcer, {
    pick: (text) => composer.pick(text),
    skip: (lesson) => connection.send("skip_lesson", { lesson }),
  });

/** @type {(text: string | null, source?: string) => void} */
function command(text, source = "picked") {
  log.addUnsaved(connection.deliver("command", { text, source }), text);
  sheets.close();
  announcer.clearAlerts();
}

/** @type {(number: number, thumbUp: boolean) => void} The same thumb again withdraws the vote. */
function vote(number, thumbUp) {
  const followed = log.votes.get(number) === thumbUp ? null : thumbUp;
  connection.deliver("vote", { command: number, followed });
  log.showVote(number, followed, false);
}

/** @param {boolean} followed */
function voteOnLast(followed) {
  const last = log.commands.findLast((each) => each.text !== null);
  if (outbox.messages("command").length) {
    composer.refuse(_("Your command is still being sent. Vote again in a moment."));
  } else if (last) vote(last.number, followed);
  else composer.refuse(_("Give a command before you vote on it."));
}

function goOn() {
  const possible = config.pace === "step" || state.holds.includes("pause");
  if (possible) connection.send("go_on");
  return possible;
}

function togglePause() {
  if (config.pace === "step" || state.holds.includes("start")) return;
  connection.send("hold", { reason: "pause", on: !state.holds.includes("pause") });
}

/** @type {(update: Update, fresh: boolean) => boolean} */
function update({ first, entries, frame, holds = [], place = 0, waits = [] }, fresh) {
  Object.assign(state, { holds, place });
  if (frame && frame !== state.frame) showFrame(JSON.parse(frame), fresh);
  state.frame = frame;
  // The log can come ahead of the first frame, and then the next update only adds to it.
  const whole = fresh && first === 0;
  if (whole) log.clear();
  log.add(entries);
  if (whole) restore();
  else entries.forEach(react);
  // The answer to an earlier vote must not hide a later one that is on its way.
  for (const each of frame ? outbox.messages("vote") : []) {
    log.showVote(each.command, each.followed, false);
  }
  showWaits(waits.map(translated));
  const result = entries.find((entry) => entry.kind === "result");
  if (result) finish(result);
  else if (state.over) log.showWaits([]);
  render();
  return !(state.over || place || holds.length);
}

/** @type {(frame: object, fresh: boolean) => void} */
function showFrame(frame, fresh) {
  const news = view.show(frame, fresh);
  root.dataset.tick = frame.tick;
  orderPanel?.show(frame);
  lessons?.show(frame.lesson, frame.asked);
  if (!fresh) for (const words of news) announcer.alert(words);
}

/** After joining: puts back what the server has not saved yet. */
function restore() {
  const unsaved = outbox.messages("command");
  composer.remember?.([...log.commands, ...unsaved]);
  for (const { id, text } of unsaved) log.addUnsaved(id, text);
}

/** @param {string[]} lines Each is read out once for a command, whatever its numbers. */
function showWaits(lines) {
  log.showWaits(lines);
  for (const line of lines) {
    const gist = line.replace(/\d+/g, "");
    if (!announcedWaits.has(gist)) announcer.say(line);
    announcedWaits.add(gist);
  }
}

/** @param {Entry} entry One that has just happened. */
function react(entry) {
  if (entry.kind === "order") {
    view.highlight(entry.order);
    // Reading out every order would drown the alerts.
    if (awaitingFirstOrder || orderPanel) {
      announcer.say(_("Ordered: {order}", { order: translated(entry.text) }));
    }
    awaitingFirstOrder = false;
  } else if (entry.kind === "command") {
    awaitingFirstOrder = entry.text !== null;
    announcedWaits.clear();
    const command = entry.text;
    announcer.say(command === null ? _("Autopilot is on") : _("In force: {command}", { command }));
    const warning = warningFor(entry, config);
    if (warning) announcer.say(warning);
  } else if (entry.kind === "reply") {
    announcer.say(entry.text === null ? NO_ANSWER : _("Reply: {words}", { words: entry.text }));
  } else if (entry.kind === "vote") {
    const saved = entry.followed ? _("Vote saved: followed") : _("Vote saved: not followed");
    announcer.say(entry.followed === null ? _("Vote withdrawn") : saved);
  }
}

/** @param {import("./types.js").ResultEntry} result */
function finish(result) {
  state.over = true;
  for (const { id } of outbox.remove(({ event }) => event !== "vote")) log.dropUnsaved(id);
  log.showWaits([]);
  sheets.close();
  part(root, "confirm").close();
  part(root, "composer").hidden = true;
  lessons?.show(config.lessons.length);
  showResult(part(root, "result"), result);
}

/** @type {(refusal: Refusal, message?: {id: string, text?: string | null}) => void} */
function refused(refusal, message) {
  const words = translated(refusal.message);
  if (refusal.code === "votes_closed") {
    log.closeVotes();
    setText(part(root, "unvoted"), words);
    announcer.say(words);
  } else {
    state.closing = words;
    if (message) log.dropUnsaved(message.id);
    composer.refuse(words, message?.text);
  }
  render();
}

/** Whether leaving now would lose a vote that can still be saved. */
function isSavingVotes() {
  return outbox.messages("vote").length > 0 && !["replaced", "closed"].includes(connection.link);
}

function render() {
  const now = gameStatus(config, { ...state, link: connection.link }, view.opening);
  const last = log.commands.at(-1);
  const waiting = state.holds.includes("start") || !state.frame;
  const unled = !waiting && !orderPanel && (last?.text ?? null) === null;
  const autopilot = unled && config.autopilotLimit !== 0;
  const badge = part(root, "status");
  setText(badge, now.status);
  badge.className = `badge ${now.tone}`;
  const inForce = autopilot ? _("Autopilot") : (last?.text ?? _("No command yet"));
  setText(part(root, "in-force"), inForce);
  root.classList.toggle("on-autopilot", autopilot);
  root.classList.toggle("begun", !waiting);
  root.classList.toggle("over", state.over);
  part(root, "autopilot").ariaPressed = autopilot;
  setText(part(root, "pause"), state.holds.includes("pause") ? _("Resume") : _("Pause"));
  part(root, "pause").disabled = waiting;
  part(root, "controls").disabled = connection.link !== "live" || state.place > 0;
  const voted = log.commands.every((each) => each.text === null || log.votes.has(each.number));
  part(root, "unvoted").hidden = config.manual || (voted && !log.votesClosed);
  orderPanel?.setWaiting(waiting || state.holds.includes("reading"));

  part(root, "banner").hidden = !now.title;
  part(root, "banner").classList.toggle("slight", Boolean(now.slight));
  setText(part(root, "banner-title"), now.title ?? "");
  setText(part(root, "banner-text"), now.text ?? "");
  setText(part(root, "banner-button"), now.button ?? "");
  part(root, "banner-button").hidden = !now.button;
  setText(part(root, "caveat"), now.caveat ?? "");
  part(root, "caveat").hidden = !now.caveat;
  // The pauses that make up a pace are too frequent to announce.
  const title = now.slight && !now.caveat ? "" : (now.title ?? "");
  if (title !== state.title && !state.over) {
    if (title) announcer.say(`${title}. ${now.text ?? now.caveat ?? ""}`);
    else if (!waiting) announcer.say(_("The game goes on."));
  }
  state.title = title;

  part(root, "saving").hidden = !(leavingBy && isSavingVotes());
  if (leavingBy && !isSavingVotes()) {
    leavingBy.click();
    leavingBy = null;
  }
}

/** @type {(name: string, act: () => void) => void} */
const onClick = (name, act) => part(root, name).addEventListener("click", act);

onClick("autopilot", () => root.classList.contains("on-autopilot") || command(null));
onClick("pause", togglePause);
onClick("resign", () => {
  part(root, "confirm").returnValue = "";
  part(root, "confirm").showModal();
});
onClick("banner-button", () => {
  if (["replaced", "idle"].includes(connection.link)) connection.reclaim();
  else connection.send("go_on");
  composer.focus();
});
part(root, "confirm").addEventListener("close", ({ target }) => {
  if (target.returnValue === "resign") connection.send("resign");
  else if (!state.over) composer.focus();
});
part(root, "result").addEventListener("click", (event) => {
  const way = event.target.closest("a:not([target]), button");
  if (!way || !isSavingVotes()) return;
  event.preventDefault();
  leavingBy = way;
  render();
});
// A click on a button leaves the focus in the box.
root.addEventListener("mousedown", (event) => {
  if (event.target.closest("button") && !event.target.closest("dialog")) event.preventDefault();
});
restore();
render();
root.dataset.loaded = "";
