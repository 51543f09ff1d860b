import { Outbox } from "./outbox.js";
import { openSocket } from "./socket.js";

/**
 * Sends the votes that were unsaved when a game's page was left: once a study's game is over, a
 * reload leads on to its rating.
 * @param {string} gameId
 */
export function sendLateVotes(gameId) {
  const outbox = new Outbox(gameId);
  if (!outbox.messages("vote").length) return;
  const socket = openSocket();
  const closeIfDone = () => outbox.messages("vote").length || socket.disconnect();
  socket.on("connect", () => {
    socket.emit("join", { game: gameId, hidden: true }); // hidden, so that it cannot run unseen
    for (const vote of outbox.messages("vote")) socket.emit("vote", vote);
  });
  socket.on("update", ({ entries }, acknowledge) => {
    acknowledge?.();
    outbox.acknowledge(entries);
    closeIfDone();
  });
  socket.on("refused", ({ id, code }) => {
    if (code === "unavailable") return socket.io.engine.close(); // which then tries again
    outbox.remove((item) => code === "not_yours" || (item.id === id && code !== "not_joined"));
    return closeIfDone();
  });
}
