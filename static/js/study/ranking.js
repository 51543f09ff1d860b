/** Reorders the ranking's cards by pointer or keyboard. The form sends them in page order. */

import { _ } from "../texts.js";
import { draftOf, saveDraft } from "./drafts.js";

const list = document.querySelector(".ranking");
const form = list.closest("form");
const status = document.querySelector("#ranking-status");

/**
 * Moves the neighbours rather than the card, which so keeps its focus and its pointer.
 * @param {HTMLElement} card
 * @param {number} by -1 for up, 1 for down
 */
function move(card, by) {
  const neighbour = by < 0 ? card.previousElementSibling : card.nextElementSibling;
  if (!neighbour) return;
  if (by < 0) card.after(neighbour);
  else card.before(neighbour);
  markEnds();
  saveDraft(form);
  const place = [...list.children].indexOf(card) + 1;
  const values = {
    executor: card.querySelector("h2").textContent,
    place,
    total: list.children.length,
  };
  status.textContent = _("{executor} is now number {place} of {total}.", values);
}

/** A button that was really disabled would lose the focus. */
function markEnds() {
  for (const button of list.querySelectorAll("[data-move]")) {
    const end = Number(button.dataset.move) < 0 ? list.firstElementChild : list.lastElementChild;
    button.setAttribute("aria-disabled", String(end.contains(button)));
  }
}

/** @param {Element} card */
function middle(card) {
  const box = card.getBoundingClientRect();
  return box.top + box.height / 2;
}

/**
 * @param {HTMLElement} card
 * @param {PointerEvent} grab
 */
function drag(card, grab) {
  const offset = grab.clientY - middle(card);
  const dragging = new AbortController();
  const { signal } = dragging;

  /** @param {PointerEvent} event */
  function follow(event) {
    const wanted = event.clientY - offset;
    card.style.translate = "";
    // Swapping a little before the middles meet lets a card be dropped squarely on another.
    const reach = card.offsetHeight / 4;
    while (card.previousElementSibling && wanted < middle(card.previousElementSibling) + reach) {
      move(card, -1);
    }
    while (card.nextElementSibling && wanted > middle(card.nextElementSibling) - reach) {
      move(card, 1);
    }
    card.style.translate = `0 ${wanted - middle(card)}px`;
  }

  function drop() {
    dragging.abort();
    card.style.translate = "";
    card.classList.remove("dragging");
  }

  card.setPointerCapture(grab.pointerId);
  card.classList.add("dragging");
  card.addEventListener("pointermove", follow, { signal });
  card.addEventListener("lostpointercapture", drop, { signal });
}

for (const [name, label] of draftOf(form)) {
  const card = [...list.children].find((each) => each.dataset.label === label);
  if (name === "order" && card) list.append(card);
}
for (const card of list.children) {
  card.addEventListener("click", (event) => {
    const button = event.target.closest("[data-move]");
    if (button) move(card, Number(button.dataset.move));
  });
  card.addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    move(card, by);
  });
  card.addEventListener("pointerdown", (event) => {
    // A finger anywhere but on the grip scrolls the page.
    const held = event.pointerType !== "touch" || event.target.closest(".grip");
    if (held && event.button === 0 && !event.target.closest("button")) drag(card, event);
  });
}
markEnds();
