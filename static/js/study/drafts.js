/**
 * Keeps what has been entered in a `data-draft` form through a reload or another game.
 * Drafts stay in this tab, and a page marked `data-forget-drafts` drops them all.
 */

import { keep, keptKeys, recall } from "../kept.js";

const PREFIX = "study-draft:";
const UNSAVED = "play-unsaved:"; // see play/outbox.js

/**
 * @param {HTMLFormElement} form
 * @returns {[string, string][]} names and values, in the page's order when they were saved
 */
export function draftOf(form) {
  return recall(PREFIX + form.dataset.draft) ?? [];
}

/** @param {HTMLFormElement} form */
export function saveDraft(form) {
  const entered = [...new FormData(form)].filter(([name]) => name !== "csrf_token");
  keep(PREFIX + form.dataset.draft, entered);
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const draft = draftOf(form);
  for (const field of form.elements) {
    const values = draft.filter(([name]) => name === field.name).map(([, value]) => value);
    if (!values.length) continue;
    if (["radio", "checkbox"].includes(field.type)) field.checked = values.includes(field.value);
    if (["textarea", "number"].includes(field.type)) field.value = values[0];
  }
}

if (document.querySelector("[data-forget-drafts]")) {
  for (const key of [PREFIX, "play-"].flatMap(keptKeys)) keep(key, null);
}
for (const gameId of keptKeys(UNSAVED).map((key) => key.slice(UNSAVED.length))) {
  if (document.querySelector("[data-game-id]")?.dataset.gameId === gameId) continue;
  import("../play/late-votes.js").then(({ sendLateVotes }) => sendLateVotes(gameId));
}
for (const form of document.querySelectorAll("form[data-draft]")) {
  restore(form);
  form.addEventListener("input", () => saveDraft(form));
}
