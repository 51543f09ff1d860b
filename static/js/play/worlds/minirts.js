/** @import { Frame, Order } from "../../battlefield/types.js" */
/** @import { Config } from "../types.js" */

import { Battlefield } from "../../battlefield/battlefield.js";
import { _ } from "../../texts.js";
import { Alerts } from "../alerts.js";
import { part } from "../dom.js";
import { showHud } from "../hud.js";

/** MiniRTS on the page: the battlefield, the counters beside it, and the news in its frames. */
export class View {
  opening = {
    text: _("You are blue. Mine gold, train soldiers, then find and defeat the enemy."),
    button: _("Start on autopilot"),
  };
  battlefield;
  #root;
  #config;
  #alerts;

  /**
   * @param {HTMLElement} root
   * @param {Config} config
   */
  constructor(root, config) {
    this.#root = root;
    this.#config = config;
    this.#alerts = new Alerts(config);
    this.battlefield = new Battlefield(part(root, "field"), config.rules);
    const zoom = part(root, "zoom");
    zoom.hidden = false;
    zoom.addEventListener("click", () => {
      const on = zoom.ariaPressed !== "true";
      zoom.ariaPressed = on;
      this.battlefield.zoom(on);
    });
  }

  /** @type {(frame: Frame, jumped: boolean) => string[]} */
  show(frame, jumped) {
    if (jumped) this.battlefield.jump(frame);
    else this.battlefield.push(frame);
    showHud(this.#root, this.#config, frame);
    return this.#alerts.watch(frame);
  }

  /** @param {Order} order */
  highlight(order) {
    this.battlefield.highlight(order);
    // The field must hold still under someone who is giving the orders.
    if (!this.#config.manual) this.battlefield.follow(order.units[0]);
  }
}
