// Keeps the view in the address, after the `#`, so that reload, Back and a copied link restore it.

/** Browsers refuse a page that rewrites its address about a hundred times in this many ms. */
const REWRITE_WINDOW = 10_000;
const MAX_REWRITES = 40;

let remembered = new URLSearchParams(location.hash.slice(1));
let recentRewrites = 0;
let lateRewrite = 0;

/** @type {(key: string) => string} */
export const recall = (key) => remembered.get(key) ?? "";

/** @type {(key: string) => number[]} Empty unless all are numbers. */
export function recallNumbers(key) {
  const numbers = recall(key).split("_").map(parseFloat);
  return numbers.every(Number.isFinite) ? numbers : [];
}

/**
 * @param {string} key
 * @param {string | number[]} value Empty for the default.
 * @param {boolean} isJump Whether Back should undo it.
 * @returns {void}
 */
export function remember(key, value, isJump = false) {
  const text = typeof value === "string" ? value : value.join("_");
  if (text === recall(key)) return;
  if (isJump && recentRewrites >= MAX_REWRITES) rewriteAddress(false);
  remembered.delete(key);
  if (text) remembered.append(key, text);
  clearTimeout(lateRewrite);
  if (isJump || recentRewrites < MAX_REWRITES) rewriteAddress(isJump);
  else lateRewrite = setTimeout(rewriteAddress, 250, false);
}

/**
 * @param {string} prefix Of the keys to go back to their defaults.
 * @returns {void}
 */
export function forget(prefix) {
  for (const key of [...remembered.keys()]) if (key.startsWith(prefix)) remember(key, "");
}

/** @type {() => string[]} The keys that are set, with the one that changed last first. */
export const latestKeys = () => [...remembered.keys()].reverse();

/** @param {boolean} isJump */
function rewriteAddress(isJump) {
  recentRewrites++;
  setTimeout(() => recentRewrites--, REWRITE_WINDOW);
  const address = new URL(location.href);
  address.hash = `${remembered}`;
  history[isJump ? "pushState" : "replaceState"](null, "", address);
}

/**
 * Calls `restore` now, and whenever the reader has changed the address.
 * @param {() => void} restore
 * @returns {void}
 */
export function followAddress(restore) {
  addEventListener("popstate", () => {
    clearTimeout(lateRewrite);
    remembered = new URLSearchParams(location.hash.slice(1));
    restore();
  });
  restore();
}
