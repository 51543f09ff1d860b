/** The page of a replay. While its game still runs, it keeps fetching what is new. */

/** @import { Frame } from "../battlefield/types.js" */
/** @import { Config, Entry, View } from "./types.js" */

import { _, translated } from "../texts.js";
import { clockTime, element, part, setText } from "./dom.js";
import { Log } from "./log.js";
import { Playback } from "./playback.js";
import { followViewport, Sheets } from "./screen.js";

const POLL_MS = 1000;
const LIVE_LAG_TICKS = 150; // frames are saved in chunks, so a spectator keeps this far behind
const KEY_SECONDS = 5;
const ALL_CELLS = 2 ** 32 - 1;

const root = document.querySelector(".play");
/** @type {Config} */
const config = JSON.parse(root.dataset.config);
followViewport();
const sheets = new Sheets(root);
/** @type {View} */
const view = new (await import(`./worlds/${config.world}.js`)).View(root, config);
const log = new Log(part(root, "log"), config, {
  seek(tick) {
    playback.seek(tick);
    sheets.close();
  },
});
const playback = new Playback(config.ticksPerSecond, { frame: showFrame, moved: showPosition });
const scrubber = part(root, "scrubber");
const time = (tick) => clockTime(tick, config.ticksPerSecond);
/** @type {Entry[]} */
let entries = [];
let shownTick = 0;
let inForce = -1;
let watching = new AbortController();

/** @type {(frame: Frame, jumped: boolean) => void} */
function showFrame(frame, jumped) {
  view.show(frame, jumped);
  for (const entry of jumped ? [] : entries) {
    const due = entry.tick >= shownTick && entry.tick < frame.tick;
    if (due && entry.kind === "order") view.highlight(entry.order);
  }
  shownTick = frame.tick;
}

function showPosition() {
  const command = log.commands.findLast((each) => each.tick <= playback.tick);
  if ((command?.number ?? 0) !== inForce) {
    inForce = command?.number ?? 0;
    log.point(inForce);
  }
  setText(part(root, "in-force"), command?.text ?? _("Autopilot"));
  root.classList.toggle("on-autopilot", !command?.text);
  scrubber.value = Math.floor(playback.tick);
  scrubber.ariaValueText = time(playback.tick);
  setText(part(root, "position"), `${time(playback.tick)} / ${time(playback.end)}`);
  setText(part(root, "toggle"), playback.playing ? _("Pause") : _("Play"));
}

/** @param {Entry[]} newest The whole log. */
function showLog(newest) {
  if (JSON.stringify(newest) !== JSON.stringify(entries)) {
    entries = newest;
    log.clear();
    log.add(entries);
    inForce = -1;
  }
  const marks = part(root, "marks");
  log.commands.forEach((command, index) => {
    const mark = marks.children[index] ?? marks.appendChild(element("button", { type: "button" }));
    mark.ariaLabel = mark.title = `${time(command.tick)} ${command.text ?? _("Autopilot")}`;
    mark.className = { true: "followed", false: "ignored" }[log.votes.get(command.number)] ?? "";
    mark.style.left = `${Math.min(100, (100 * command.tick) / (playback.end || 1))}%`;
    mark.onclick = () => playback.seek(command.tick);
  });
  const result = entries.find((entry) => entry.kind === "result");
  part(root, "status").hidden = false;
  setText(part(root, "status"), result ? translated(result.headline) : "Live");
  setText(part(root, "cause"), translated(result?.cause ?? ""));
}

/** @param {string} words Shown on the field; empty for nothing. */
function notify(words) {
  part(root, "banner").hidden = !words;
  setText(part(root, "banner-title"), words);
}

/** @type {(frame: Frame) => Frame} */
function withoutFog(frame) {
  const all = frame.visible.map(() => ALL_CELLS);
  const units = frame.units.map((unit) => ({ ...unit, visible: true }));
  return { ...frame, visible: all, explored: all, units };
}

/** @param {number | null} startTick None starts a finished game at 0 and a running one at now. */
async function watch(startTick) {
  watching.abort();
  watching = new AbortController();
  const { signal } = watching;
  const lifted = Boolean(part(root, "lift")?.checked);
  const frames = [];
  let [after, over] = [0, false];
  while (!over && !signal.aborted) {
    try {
      const query = new URLSearchParams({ after, fog: lifted ? 0 : 1 });
      const response = await fetch(`${root.dataset.record}?${query}`, { signal });
      if (response.status >= 400 && response.status < 500) {
        return notify(_("This replay is no longer available"));
      }
      const record = await response.json();
      const first = frames.length === 0;
      ({ after, over } = record);
      frames.push(...(lifted ? record.frames.map(withoutFog) : record.frames));
      Object.assign(playback, { frames, growing: !over });
      scrubber.max = playback.end;
      showLog(record.entries);
      notify(frames.length ? "" : `This game ${over ? "was never played" : "has not begun"}`);
      part(root, "transport").disabled = frames.length === 0;
      if (first && frames.length) {
        playback.seek(startTick ?? (over ? 0 : playback.end - LIVE_LAG_TICKS));
        if (startTick === null && !over) playback.play();
      } else showPosition();
    } catch {
      if (!signal.aborted) notify(_("Connection lost. Trying again…"));
    }
    if (!over) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

part(root, "toggle").addEventListener("click", () =>
  playback.playing ? playback.pause() : playback.play(),
);
part(root, "speed").addEventListener("change", ({ target }) => {
  playback.speed = Number(target.value);
});
scrubber.addEventListener("input", () => playback.seek(scrubber.valueAsNumber));
scrubber.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  playback.seek(playback.tick + direction * KEY_SECONDS * config.ticksPerSecond);
});
part(root, "lift")?.addEventListener("change", () => watch(playback.tick));
part(root, "copy")?.addEventListener("click", async ({ currentTarget: target }) => {
  const link = part(root, "link");
  link.select();
  try {
    await navigator.clipboard.writeText(link.value);
    target.textContent = "Copied";
  } catch {
    // Plain HTTP has no clipboard.
    target.textContent = "Copy the selection";
  }
});
root.dataset.loaded = "";
watch(root.dataset.tick === "" ? null : Number(root.dataset.tick));
