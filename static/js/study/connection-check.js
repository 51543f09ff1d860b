/** Before consent: whether a game could reach the server from here. Nothing of it is stored. */

import { openSocket } from "../play/socket.js";
import { _ } from "../texts.js";

const SLOW_MS = 1500; // a round trip at which a game begins to stutter
const TRIES = 2; // one may be unlucky, or go to a transport that is blocked

const status = document.querySelector('[data-check="connection"]');
const start = document.querySelector("[data-needs-check]");

/** @type {(words: string, tone?: string) => void} */
function say(words, tone) {
  status.textContent = words;
  status.className = tone ? `notice ${tone}` : "hint";
}

function check() {
  const socket = openSocket();
  let [failures, slowTrips, openedAt] = [0, 0, 0];
  let [passed, submitted] = [false, false];
  say(_("Checking your connection…"));

  start.form.addEventListener("submit", (event) => {
    submitted = !passed;
    if (submitted) event.preventDefault();
  });
  // From the transport's opening to the server's welcome is one round trip.
  socket.io.on("open", () => {
    openedAt = performance.now();
  });
  socket.on("connect", () => {
    const slow = performance.now() - openedAt > SLOW_MS;
    socket.disconnect();
    if (slow && ++slowTrips < TRIES) {
      socket.connect();
      return;
    }
    [passed, start.disabled] = [true, false];
    if (slow)
      say(
        _("Your connection is so slow that games will stutter. If you can, use another network."),
        "warning",
      );
    else say(_("Your browser and connection are fine."));
    if (submitted) start.form.requestSubmit();
  });
  socket.on("connect_error", () => {
    if (++failures < TRIES) return;
    [submitted, start.disabled] = [false, true];
    say(
      _(
        "Games cannot reach the server from this network, so you cannot take part from here. Try another network, or turn off a VPN or content blocker. This page keeps trying.",
      ),
      "danger",
    );
  });
}

if (!("outdated" in document.documentElement.dataset)) check();
