// Turns the toolbar's controls and the keyboard into actions of the app.

import { byId } from "./dom.js";
import { VIEWS } from "./state.js";

/** @import { App } from "./app.js" */

/** @typedef {Record<string, (() => void) | undefined>} KeyBindings */

const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const threadPicker = /** @type {HTMLSelectElement} */ (byId("thread"));
const colourPicker = /** @type {HTMLSelectElement} */ (byId("colour"));
const help = /** @type {HTMLDialogElement} */ (byId("help"));

/** @param {App} app @returns {KeyBindings} */
function commonKeys(app) {
  return {
    ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => app.switchView(view)])),
    "/": () => {
      searchBox.focus();
      searchBox.select();
    },
    "?": () => help.showModal(),
    t: () => app.setTheme(!app.palette.dark),
  };
}

/** @param {App} app @returns {KeyBindings} */
function graphKeys(app) {
  /** @param {string} key */
  const move = (key) => () => {
    // Otherwise Enter would press the button that was clicked last.
    byId("graph").focus();
    app.chart.moveSelection(key);
  };
  return {
    ...Object.fromEntries(ARROWS.map((key) => [key, move(key)])),
    Enter: () => app.zoomTo(app.chart.current),
    Backspace: () => app.zoomOut(),
    Escape: () => app.navigate(app.state.zoom ? { zoom: "" } : { search: "" }),
    n: () => app.zoomToNextMatch(),
    f: () => app.inspect(app.chart.current),
  };
}

/** @param {App} app @returns {KeyBindings} */
function tableKeys(app) {
  /** @param {number} rows */
  const move = (rows) => () =>
    app.amend({ function: app.table.neighbour(rows) ?? app.state.function });
  return { ArrowUp: move(-1), ArrowDown: move(1), Escape: () => app.navigate({ search: "" }) };
}

/** @param {App} app @returns {KeyBindings} */
function searchBoxKeys(app) {
  return {
    Enter: () => searchBox.blur(),
    Escape: () => {
      app.amend({ search: "" });
      searchBox.blur();
    },
  };
}

/** @param {App} app @param {KeyboardEvent} event */
function actionFor(app, { key, target, ctrlKey, metaKey, altKey, isComposing }) {
  if (help.open || altKey || isComposing) return undefined;
  // The browser's own search cannot see into a canvas.
  if (ctrlKey || metaKey) return key === "f" ? commonKeys(app)["/"] : undefined;
  if (target === searchBox) return searchBoxKeys(app)[key];
  if (target instanceof HTMLSelectElement) return undefined;
  if (key === "Enter" && target instanceof HTMLButtonElement) return undefined;
  if (!byId("graph").hidden) return graphKeys(app)[key] ?? commonKeys(app)[key];
  return tableKeys(app)[key] ?? commonKeys(app)[key];
}

/** @param {App} app */
export function connectControls(app) {
  for (const button of byId("views").querySelectorAll("button")) {
    button.addEventListener("click", () => app.switchView(String(button.dataset.view)));
  }
  threadPicker.addEventListener("change", () => {
    app.navigate({ thread: Number(threadPicker.value), zoom: "" });
  });
  colourPicker.addEventListener("change", () => app.navigate({ colour: colourPicker.value }));
  searchBox.addEventListener("input", () => app.amend({ search: searchBox.value }));
  byId("reset").addEventListener("click", () => app.navigate({ zoom: "" }));
  byId("show-in-graph").addEventListener("click", () => app.showFunctionInGraph());
  byId("theme").addEventListener("click", () => app.setTheme(!app.palette.dark));
  byId("show-help").addEventListener("click", () => help.showModal());
  addEventListener("keydown", (event) => {
    const action = actionFor(app, event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
