/** Fixed texts in the study's language and wording. See webapp/core/texts.py. */

const PLACEHOLDER = /\{([a-z_]+)\}/g;

/** @type {Map<string, string>} By the English text. Empty unless a study changes some. */
const wording = new Map(
  Object.entries(JSON.parse(document.querySelector("#wording")?.textContent ?? "{}")),
);

/** @type {(text: string, values: object) => string} */
const fill = (text, values) => text.replace(PLACEHOLDER, (whole, name) => values[name] ?? whole);

/**
 * @param {string} text In English, as one literal string, so that it reaches the catalogues.
 * @param {object} [values] For each `{name}` in it.
 */
export const _ = (text, values = {}) => fill(wording.get(text) ?? text, values);

// Those with the most fixed words come first, since they are the surest matches.
const patterns = [...wording.keys()]
  .filter((text) => text.includes("{"))
  .sort((a, b) => b.replace(PLACEHOLDER, "").length - a.replace(PLACEHOLDER, "").length)
  .map((text) => {
    const literal = text.replace(/[.*+?^$()[\]\\|]/g, "\\$&");
    const names = [...text.matchAll(PLACEHOLDER)].map(([, name]) => name);
    return { text, names, pattern: new RegExp(`^${literal.replace(PLACEHOLDER, "(.+?)")}$`) };
  });

/** @param {string} english A text from the server, whose values are already in it. */
export function translated(english) {
  if (wording.has(english)) return wording.get(english);
  for (const { text, names, pattern } of patterns) {
    const found = pattern.exec(english);
    if (!found) continue;
    const values = names.map((name, place) => [name, _(found[place + 1])]);
    return _(text, Object.fromEntries(values));
  }
  return english;
}
