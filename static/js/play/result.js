/** @import { ResultEntry } from "./types.js" */

import { _, translated } from "../texts.js";
import { element, part } from "./dom.js";

/** @type {(root: HTMLElement, result: ResultEntry) => void} Fills in and opens the result screen. */
export function showResult(root, result) {
  const headline = root.querySelector("#result-headline");
  headline.textContent = translated(result.headline);
  root.querySelector("#result-cause").textContent = translated(result.cause);
  root.dataset.outcome = result.outcome ?? "interrupted";
  const tips = result.tips.map((tip) => element("li", { textContent: translated(tip) }));
  part(root, "tips").replaceChildren(...tips);
  part(root, "armies").hidden = !result.armies;
  root.querySelectorAll("dd").forEach((side, owner) => {
    const counts = Object.entries(result.armies?.[owner] ?? {});
    side.replaceChildren(...(counts.length ? counts.map(tally) : [_("nothing")]));
  });
  if (root.hidden) {
    root.hidden = false;
    // Not the button: the player may be about to press Enter.
    headline.focus();
  }
}

/** @type {(count: [string, number]) => HTMLElement} */
function tally([type, count]) {
  const name = type.replace("_", " ");
  const src = new URL(`../../art/${type}.svg`, import.meta.url).href;
  const shown = element("span", { title: name });
  shown.append(element("img", { src, alt: name, width: 28, height: 28 }), String(count));
  return shown;
}
