/** The page's fit to the screen, and the sheets that a small screen shows over the field. */

/** Safari lays its keyboard over the page, and only the visual viewport says what is left. */
export function followViewport() {
  const fit = () => {
    const { height, offsetTop, scale } = visualViewport;
    // A pinch shrinks that viewport too, but must only magnify.
    if (Math.abs(scale - 1) > 0.01) return;
    document.body.style.setProperty("--view-height", `${height}px`);
    document.body.style.setProperty("--view-top", `${offsetTop}px`);
  };
  for (const name of ["resize", "scroll"]) visualViewport.addEventListener(name, fit);
  fit();
}

/** The whole log, the guide or the examples: one at a time, each behind a `data-opens` button. */
export class Sheets {
  #root;
  #buttons;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#buttons = root.querySelectorAll("[data-opens]");
    for (const button of this.#buttons) {
      const name = button.dataset.opens;
      button.addEventListener("click", () => this.#show(root.dataset.sheet === name ? "" : name));
    }
  }

  close() {
    this.#show("");
  }

  /** @param {string} name */
  #show(name) {
    this.#root.dataset.sheet = name;
    for (const button of this.#buttons) button.ariaExpanded = button.dataset.opens === name;
  }
}
