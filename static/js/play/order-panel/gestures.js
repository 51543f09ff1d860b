/**
 * @import { Battlefield } from "../../battlefield/battlefield.js"
 * @import { Point, Unit } from "../../battlefield/types.js"
 * @typedef {{at: Point, unit?: Unit}} Spot
 * @typedef {object} Listener `more` is whether to add to the selection.
 * @property {(spot: Spot, more: boolean) => void} click
 * @property {(spot: Spot, more: boolean) => void} tap By finger or key, which have no second button.
 * @property {(spot: Spot) => void} rightClick
 * @property {(box?: Point[]) => void} drag
 * @property {(box: Point[], more: boolean) => void} box
 */

import { distance } from "../../battlefield/scene.js";

const DRAG_CELLS = 0.8; // a shorter movement is a click

/** @type {(board: HTMLElement, battlefield: Battlefield, listener: Listener) => void} */
export function listen(board, battlefield, listener) {
  /** @type {Spot | null} */
  let start = null;
  /** @type {(event: PointerEvent) => Point[] | undefined} */
  const boxTo = (event) => {
    const { at } = battlefield.locate(event);
    return distance(start.at, at) > Math.max(DRAG_CELLS, at.slack) ? [start.at, at] : undefined;
  };
  board.addEventListener("contextmenu", (event) => event.preventDefault());
  board.addEventListener("pointerdown", (event) => {
    // On a Mac, a click with Control is a right-click.
    if (event.button === 2 || (event.button === 0 && event.ctrlKey)) {
      listener.rightClick(battlefield.locate(event));
    } else if (event.button === 0 && event.isPrimary) {
      start = battlefield.locate(event);
      board.setPointerCapture(event.pointerId);
    }
  });
  board.addEventListener("pointermove", (event) => start && listener.drag(boxTo(event)));
  board.addEventListener("pointerup", (event) => {
    if (!start) return;
    const [spot, box] = [start, boxTo(event)];
    start = null;
    if (box) listener.box(box, event.shiftKey);
    else if (event.pointerType === "mouse") listener.click(spot, event.shiftKey);
    else listener.tap(spot, false);
  });
  board.addEventListener("pointercancel", () => {
    start = null;
    listener.drag();
  });
  board.addEventListener("keydown", (event) => {
    const unit = battlefield.inspected;
    if (event.key !== "Enter" || !unit) return;
    listener.tap({ at: unit, unit }, event.shiftKey);
  });
}
