/** The page of a live game: joins the socket to what is on screen. */

/** @import { Config, Entry, Refusal, Update } from "./types.js" */

import { Announcer } from "./announcer.js";
import { Composer } from "./composer.js";
import { Connection } from "./connection.js";
import { part, setText } from "./dom.js";
import { Lessons } from "./lessons.js";
import { Log, NO_ANSWER, warningFor } from "./log.js";
import { showResult } from "./result.js";
import { gameStatus } from "./status.js";

const root = document.querySelector(".play");
/** @type {Config} */
const config = JSON.parse(root.dataset.config);
const state = { holds: [], place: 0, over: false, closing: "", frame: "", title: "" };
let awaitingFirstOrder = false;

const [{ View }, { OrderPanel }] = await Promise.all([
  import(`./worlds/${config.world}.js`),
  config.manual ? import("./order-panel/order-panel.js") : {},
]);
/** @type {import("./types.js").View} */
const view = new View(root, config);
const announcer = new Announcer(root);
const log = new Log(part(root, "log"), config, vote);
const connection = new Connection(root.dataset.gameId, { update, refused, linkChanged: render });
const orderPanel =
  OrderPanel &&
  new OrderPanel(root, config, view.battlefield, {
    order: (order) => connection.send("order", order),
    done: () => connection.send("done", { command: log.commands.length }),
    wait: () => connection.send("go_on"),
  });
const composer =
  orderPanel ??
  new Composer(part(root, "composer"), config, {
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
  log.addUnsaved(connection.command(text, source), text);
}

/** @type {(number: number, followed: boolean) => void} */
function vote(number, followed) {
  connection.vote(number, followed);
  log.showVote(number, followed, false);
}

/** @param {boolean} followed */
function voteOnLast(followed) {
  const last = log.commands.findLast((each) => each.text !== null);
  if (connection.unsaved.some(({ event }) => event === "command")) {
    composer.refuse("Your command is still being sent. Vote again in a moment.");
  } else if (last) vote(last.number, followed);
  else composer.refuse("Give a command before you vote on it.");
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
function update({ entries, frame, holds = [], place = 0 }, fresh) {
  Object.assign(state, { holds, place });
  if (frame && frame !== state.frame) showFrame(JSON.parse(frame), fresh);
  state.frame = frame;
  if (fresh) log.clear();
  log.add(entries);
  if (fresh) restore();
  else entries.forEach(react);
  const result = entries.find((entry) => entry.kind === "result");
  if (result) finish(result);
  render();
  return !(state.over || place || holds.length);
}

/** @type {(frame: object, fresh: boolean) => void} */
function showFrame(frame, fresh) {
  const news = view.show(frame, fresh);
  root.dataset.tick = frame.tick;
  orderPanel?.show(frame);
  lessons?.show(frame.lesson);
  if (!fresh) for (const words of news) announcer.alert(words);
}

/** After joining: puts back what the server has not saved yet. */
function restore() {
  composer.remember?.(log.commands);
  if (log.commands.at(-1)?.recognised) lessons?.heard(log.commands.at(-1).text);
  for (const { event, message } of connection.unsaved) {
    if (event === "command") log.addUnsaved(message.id, message.text);
    else log.showVote(message.command, message.followed, false);
  }
}

/** @param {Entry} entry One that has just happened. */
function react(entry) {
  if (entry.kind === "order") {
    view.highlight(entry.order);
    // Reading out every order would drown the alerts.
    if (awaitingFirstOrder || orderPanel) announcer.say(`Ordered: ${entry.text}`);
    awaitingFirstOrder = false;
  } else if (entry.kind === "command") {
    awaitingFirstOrder = entry.text !== null;
    announcer.say(entry.text === null ? "Autopilot is on" : `In force: ${entry.text}`);
    const warning = warningFor(entry, config);
    if (warning) announcer.say(warning);
    if (entry.recognised) lessons?.heard(entry.text);
  } else if (entry.kind === "reply") {
    announcer.say(entry.text === null ? NO_ANSWER : `Reply: ${entry.text}`);
  } else if (entry.kind === "vote") {
    announcer.say(`Vote saved: ${entry.followed ? "followed" : "not followed"}`);
  }
}

/** @param {import("./types.js").ResultEntry} result */
function finish(result) {
  state.over = true;
  for (const { event, message } of connection.unsaved) {
    if (event === "command") log.dropUnsaved(message.id);
  }
  part(root, "confirm").close();
  part(root, "composer").hidden = true;
  lessons?.show(config.lessons.length);
  showResult(part(root, "result"), result);
}

/** @type {(refusal: Refusal, message?: {id: string, text?: string | null}) => void} */
function refused(refusal, message) {
  if (refusal.code === "votes_closed") {
    log.closeVotes();
    setText(part(root, "unvoted"), refusal.message);
    announcer.say(refusal.message);
    return render();
  }
  state.closing = refusal.message;
  if (message) log.dropUnsaved(message.id);
  composer.refuse(refusal.message, message?.text);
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
  setText(part(root, "in-force"), autopilot ? "Autopilot" : (last?.text ?? "No command yet"));
  root.classList.toggle("on-autopilot", autopilot);
  root.classList.toggle("begun", !waiting);
  root.classList.toggle("over", state.over);
  part(root, "autopilot").ariaPressed = autopilot;
  setText(part(root, "pause"), state.holds.includes("pause") ? "Resume" : "Pause");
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
    else if (!waiting) announcer.say("The game goes on.");
  }
  state.title = title;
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
// A click on a button leaves the focus in the box.
root.addEventListener("mousedown", (event) => {
  if (event.target.closest("button") && !event.target.closest("dialog")) event.preventDefault();
});
render();
