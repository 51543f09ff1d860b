/** What this tab keeps through a reload. It is gone when the tab closes, and other tabs never see it. */

/**
 * Browsers that block storage throw on any use of it, and then nothing is kept.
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

/** @type {(key: string) => any} Null or undefined if there is nothing. */
export const recall = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));

/** @type {(key: string, value: any) => void} Null forgets it. */
export const keep = (key, value) =>
  withStorage((storage) =>
    value === null ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(value)),
  );

/** @type {(prefix: string) => string[]} */
export const keptKeys = (prefix) =>
  (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(prefix));
