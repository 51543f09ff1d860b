/**
 * Keeps what has been entered in a `data-draft` form through a reload or another game.
 * Drafts stay in this tab, and a page marked `data-forget-drafts` drops them all.
 */

const PREFIX = "study-draft:";

/**
 * Browsers that block storage throw on any use of it, and then there are no drafts.
 * @template T
 * @param {(storage: Storage) => T} use
 * @returns {T | undefined}
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/**
 * @param {HTMLFormElement} form
 * @returns {[string, string][]} names and values, in the page's order when they were saved
 */
export function draftOf(form) {
  return withStorage((storage) => JSON.parse(storage.getItem(PREFIX + form.dataset.draft))) ?? [];
}

/** @param {HTMLFormElement} form */
export function saveDraft(form) {
  const entered = [...new FormData(form)].filter(([name]) => name !== "csrf_token");
  withStorage((storage) => storage.setItem(PREFIX + form.dataset.draft, JSON.stringify(entered)));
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
  withStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
  });
}
for (const form of document.querySelectorAll("form[data-draft]")) {
  restore(form);
  form.addEventListener("input", () => saveDraft(form));
}
