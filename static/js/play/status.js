/** @import { Link } from "./connection.js" */
/** @import { Config, View } from "./types.js" */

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
  const limit = `A game that stands still for ${minutes} min counts as a loss.`;
  const paused = (title, more) => ({ status: "Paused", tone: "warning", title, ...more });
  const cut = (status, title, more) => ({ status, tone: "danger", title, ...more });

  if (link === "closed") return cut("Closed", "This game is not available", { text: closing });
  if (link === "replaced") {
    return cut("In another tab", "This game is open in another tab", { button: "Play here" });
  }
  if (link === "idle") {
    const text = "It has not begun, so your break costs nothing.";
    return { status: "Ready", tone: "", title: "Your game is waiting", text, button: "I am back" };
  }
  if (over) return { status: link === "lost" ? "Offline" : "Game over", tone: "" };
  if (link === "connecting") return { status: "Connecting", tone: "", title: "Connecting…" };
  if (link === "lost" || holds.includes("disconnected")) {
    return cut("Offline", "Connection lost", {
      text: "The game is paused. It goes on by itself when the connection is back.",
    });
  }
  if (place) {
    return {
      status: "Waiting",
      tone: "warning",
      title: `You are number ${place} in the queue`,
      text: "The server is full. Keep this page open, and your game will open by itself.",
    };
  }
  if (holds.includes("storage")) {
    return paused("The server cannot save just now", {
      text: "The game is paused, and goes on by itself once everything is saved.",
    });
  }
  if (holds.includes("hidden")) return paused("Paused while this tab is hidden", { text: limit });
  if (config.manual && holds.some((hold) => hold === "start" || hold === "reading")) {
    return { ...paused("Paused until your next order"), status: "Your turn", slight: true };
  }
  if (holds.includes("start")) {
    const ready = { status: "Ready", tone: "", title: "Give a command to begin" };
    if (config.lessons.length) return { ...ready, slight: true };
    return { ...ready, ...opening, ...(config.autopilotLimit === null ? {} : { button: "" }) };
  }
  if (holds.includes("thinking") && !holds.includes("pause")) {
    return { status: "Thinking", tone: "", title: "Thinking… The game waits", slight: true };
  }
  if (holds.includes("pause")) return paused("Paused", { caveat: limit, slight: true });
  if (holds.includes("typing")) return paused("Paused while you type", { slight: true });
  if (holds.includes("command")) {
    const limited = config.autopilotLimit !== null;
    const title = limited ? "No autopilot now: give a command" : "Give another instruction";
    return { ...paused(title), status: "Your turn", slight: true };
  }
  if (holds.includes("step")) {
    return {
      ...paused("Enter goes on"),
      status: "Your turn",
      slight: true,
    };
  }
  return { status: "Running", tone: "good" };
}
