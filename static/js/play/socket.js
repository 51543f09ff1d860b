import { io } from "../../vendor/socket.io.esm.min.js";
import { keep, recall } from "../kept.js";

const POLL_FIRST = "poll-first";
const PATIENCE_MS = 8000;

/** A socket to the server that sent this file: by WebSocket if that works, else by long polling. */
export function openSocket() {
  let pollFirst = Boolean(recall(POLL_FIRST));
  const transports = () => (pollFirst ? ["polling", "websocket"] : ["websocket", "polling"]);
  const socket = io({
    path: new URL("../../../socket.io/", import.meta.url).pathname,
    transports: transports(),
    tryAllTransports: true,
    upgrade: false,
    timeout: PATIENCE_MS,
    reconnectionDelayMax: 3000,
  });
  // Socket.IO tries the next transport after a refusal, but some proxies just never answer.
  socket.on("connect_error", ({ message }) => {
    if (message !== "timeout") return;
    pollFirst = !pollFirst;
    keep(POLL_FIRST, pollFirst);
    socket.io.opts.transports = transports();
  });
  return socket;
}

/** @type {(socket: ReturnType<openSocket>) => boolean} Of a socket that is connected. */
export const isPolling = (socket) => socket.io.engine.transport.name === "polling";
