// What the page shows lives in the URL fragment, so links and the back button restore it.

import { ALL_THREADS } from "./top-down.js";
import { NONE } from "./tree.js";

export const VIEWS = ["flame", "icicle", "bottom-up", "table"];

const DEFAULTS = {
  view: "flame",
  thread: Number(ALL_THREADS),
  zoom: "",
  search: "",
  sort: "-self",
  colour: "total",
  function: Number(NONE),
};

/** @typedef {typeof DEFAULTS} State */

/** @param {string} fragment @returns {State} */
export function parseFragment(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  /** @param {"thread" | "function"} key */
  const index = (key) => (/^\d+$/.test(fields.get(key) ?? "") ? Number(fields.get(key)) : null);
  return {
    view: VIEWS.find((view) => view === fields.get("view")) ?? DEFAULTS.view,
    thread: index("thread") ?? DEFAULTS.thread,
    zoom: fields.get("zoom") ?? DEFAULTS.zoom,
    search: fields.get("search") ?? DEFAULTS.search,
    sort: fields.get("sort")?.match(/^-?(self|total|name|module)$/)?.[0] ?? DEFAULTS.sort,
    colour: fields.get("colour") === "self" ? "self" : DEFAULTS.colour,
    function: index("function") ?? DEFAULTS.function,
  };
}

/** @param {State} state */
export function formatFragment(state) {
  const fields = new URLSearchParams();
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS))) {
    if (state[key] !== DEFAULTS[key]) fields.set(key, String(state[key]));
  }
  return `#${fields}`;
}

/** @param {State} state @param {"pushState" | "replaceState"} method */
export function recordState(state, method) {
  try {
    history[method](null, "", formatFragment(state));
  } catch (error) {
    // Sandboxed frames and rate limits refuse this; the page works on without a history.
    if (!(error instanceof DOMException)) throw error;
  }
}
