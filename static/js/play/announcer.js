import { element, part } from "./dom.js";

const ALERT_MS = 5000;
const KEPT = 20; // lines in the live region

/** Tells the player what happened: by live region, and for alerts on the field as well. */
export class Announcer {
  #region;
  #alerts;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#region = part(root, "announcer");
    this.#alerts = part(root, "alerts");
  }

  /** @param {string} words */
  say(words) {
    this.#region.append(element("p", { textContent: words }));
    if (this.#region.childElementCount > KEPT) this.#region.firstElementChild.remove();
  }

  clearAlerts() {
    this.#alerts.replaceChildren();
  }

  /** @param {string} words */
  alert(words) {
    this.say(words);
    const item = this.#alerts.appendChild(element("li", { textContent: words }));
    setTimeout(() => item.remove(), ALERT_MS);
  }
}
