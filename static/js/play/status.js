/** @import { Link } from "./connection.js" */
/** @import { Config, View } from "./types.js" */

import { _ } from "../texts.js";

/**
 * @typedef {object} GameStatus What to tell the player about whether the game runs, and why not.
 * @property {string} status A word or two, always shown.
 * @property {string} tone A badge's class.
 * @property {string} [title] Shown on the field, with the rest.
 * @property {string} [text]
 * @property {string} [button]
 * @property {boolean} [slight] The player's own doing: shown small, so that the field stays clear.
 * @property {string} [caveat] Shown beside the field.
 */

/**
 * @param {Config} config
 * @param {{link: Link, holds: string[], place?: number, over: boolean, closing: string}} state
 * @param {View["opening"]} opening
 * @returns {GameStatus}
 */
export function gameStatus(config, { link, holds, place, over, closing }, opening) {
  const minutes = Math.max(1, Math.round(config.abandonSeconds / 60));
  const limit = _("A game that stands still for {n} min counts as a loss.", { n: minutes });
  const paused = (title, more) => ({ status: _("Paused"), tone: "warning", title, ...more });
  const cut = (status, title, more) => ({ status, tone: "danger", title, ...more });

  if (link === "closed")
    return cut(_("Closed"), _("This game is not available"), { text: closing });
  if (link === "replaced") {
    return cut(_("In another tab"), _("This game is open in another tab"), {
      button: _("Play here"),
    });
  }
  if (link === "idle") {
    const text = _("It has not begun, so your break costs nothing.");
    return {
      status: _("Ready"),
      tone: "",
      title: _("Your game is waiting"),
      text,
      button: _("I am back"),
    };
  }
  if (over) return { status: link === "lost" ? _("Offline") : _("Game over"), tone: "" };
  if (link === "connecting") return { status: _("Connecting"), tone: "", title: _("Connecting…") };
  if (link === "lost" || holds.includes("disconnected")) {
    return cut(_("Offline"), _("Connection lost"), {
      text: _("The game is paused. It goes on by itself when the connection is back."),
    });
  }
  if (place) {
    return {
      status: _("Waiting"),
      tone: "warning",
      title: _("You are number {n} in the queue", { n: place }),
      text: _("The server is busy. Keep this page open, and your game will open by itself."),
    };
  }
  if (holds.includes("storage")) {
    return paused(_("The server cannot save just now"), {
      text: _("The game is paused, and goes on by itself once everything is saved."),
    });
  }
  if (holds.includes("hidden"))
    return paused(_("Paused while this tab is hidden"), { text: limit });
  if (config.manual && holds.some((hold) => hold === "start" || hold === "reading")) {
    return { ...paused(_("Paused until your next order")), status: _("Your turn"), slight: true };
  }
  if (holds.includes("start")) {
    const ready = { status: _("Ready"), tone: "", title: _("Give a command to begin") };
    if (config.lessons.length) return { ...ready, slight: true };
    return { ...ready, ...opening, ...(config.autopilotLimit === null ? {} : { button: "" }) };
  }
  if (holds.includes("thinking") && !holds.includes("pause")) {
    return { status: _("Thinking"), tone: "", title: _("Thinking… The game waits"), slight: true };
  }
  if (holds.includes("pause")) return paused(_("Paused"), { caveat: limit, slight: true });
  if (holds.includes("typing")) return paused(_("Paused while you type"), { slight: true });
  if (holds.includes("command")) {
    const limited = config.autopilotLimit !== null;
    const title = limited ? _("No autopilot now: give a command") : _("Give another instruction");
    return { ...paused(title), status: _("Your turn"), slight: true };
  }
  if (holds.includes("step")) {
    return {
      ...paused(_("Enter goes on")),
      status: _("Your turn"),
      slight: true,
    };
  }
  return { status: _("Running"), tone: "good" };
}
