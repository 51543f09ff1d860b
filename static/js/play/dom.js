/** @type {(scope: ParentNode, name: string) => HTMLElement} */
export const part = (scope, name) => scope.querySelector(`[data-part="${name}"]`);

/** @type {(tag: string, properties?: object) => HTMLElement} */
export const element = (tag, properties = {}) =>
  Object.assign(document.createElement(tag), properties);

const DOUBLE_PRESS_MS = 500;

/** @type {WeakMap<Node, string>} Not read from the node, whose words the browser may translate. */
const written = new WeakMap();

/**
 * Writes only on change, so that screen readers, text selections and translations are left alone.
 * @type {(node: Node, text: string) => void}
 */
export function setText(node, text) {
  if (written.get(node) === text) return;
  written.set(node, text);
  node.textContent = text;
}

/** @type {(button: HTMLElement, act: () => void) => void} A double click or tap counts once. */
export function onPress(button, act) {
  let last = Number.NEGATIVE_INFINITY;
  button.addEventListener("click", ({ detail, timeStamp }) => {
    const repeated = detail > 1 || timeStamp - last < DOUBLE_PRESS_MS;
    last = timeStamp;
    if (!repeated) act();
  });
  button.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.repeat) event.preventDefault();
  });
}

/** @type {(ticks: number, ticksPerSecond: number) => string} Such as "4:05". */
export function clockTime(ticks, ticksPerSecond) {
  const seconds = Math.floor(Math.max(0, ticks) / ticksPerSecond);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
