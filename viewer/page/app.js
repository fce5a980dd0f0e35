// Holds the state, and makes the page show it. Every action changes the state and renders anew.

import { Chart } from "./chart.js";
import { Diff } from "./diff.js";
import { byId } from "./dom.js";
import { formatShare } from "./format.js";
import { showFunctionPanel } from "./function-panel.js";
import { showLegend } from "./header.js";
import { colourByKind, Palette } from "./palette.js";
import { exactPattern, matchAfter, matchedWeight, matchFrames } from "./search.js";
import { ThreadSelection } from "./selection.js";
import { formatFragment, parseFragment, recordState } from "./state.js";
import { FunctionTable } from "./table.js";
import { ALL_THREADS } from "./top-down.js";
import { ROOT } from "./tree.js";

/** @import { Graph } from "./graph.js" */
/** @import { Profile } from "./profile.js" */
/** @import { State } from "./state.js" */

/** @param {string} text Empty for no notice. */
export function showNotice(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}

export class App {
  chart = new Chart((node) => this.zoomTo(node));
  table = new FunctionTable(
    (sort) => this.amend({ sort }),
    (id) => this.navigate({ function: id }),
  );
  palette = new Palette(false);
  #searched = "";
  /** @type {Uint8Array | null} */
  #matches = null;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.diff = profile.summary.diff ? new Diff(profile, profile.summary.diff) : null;
    this.diff?.showControls();
    this.state = this.#stateInUrl();
    this.selection = new ThreadSelection(profile, this.state.thread);
    addEventListener("popstate", () => {
      this.state = this.#stateInUrl();
      this.#render();
    });
  }

  /** @returns {Graph} */
  get graph() {
    return this.state.view === "bottom-up" ? this.selection.bottomUp : this.selection.calls;
  }

  /** Makes a change that the back button undoes. @param {Partial<State>} change */
  navigate(change) {
    const next = { ...this.state, ...change };
    if (formatFragment(next) === formatFragment(this.state)) return;
    this.state = next;
    recordState(next, "pushState");
    this.#render();
  }

  /** Makes a change too small for a step in the history. @param {Partial<State>} change */
  amend(change) {
    this.state = { ...this.state, ...change };
    recordState(this.state, "replaceState");
    this.#render();
  }

  /** @param {string} view */
  switchView(view) {
    const sameTree = (view === "bottom-up") === (this.state.view === "bottom-up");
    this.navigate({ view, zoom: sameTree ? this.state.zoom : "" });
  }

  /** @param {number} node */
  zoomTo(node) {
    this.navigate({ zoom: this.graph.address(node) });
  }

  zoomOut() {
    const zoom = this.graph.locate(this.state.zoom);
    if (zoom !== ROOT) this.zoomTo(this.graph.parent(zoom));
  }

  /** Reaches even a match that is too narrow to see. */
  zoomToNextMatch() {
    const { calls } = this.selection;
    if (!this.#matches || this.graph !== calls) return;
    this.zoomTo(matchAfter(calls, this.#matches, calls.locate(this.state.zoom)));
  }

  /** Opens the table at a box's function. @param {number} node */
  inspect(node) {
    const frame = this.graph.frame(node);
    if (!this.profile.isFunction(frame)) return;
    const zoom = this.state.view === "bottom-up" ? "" : this.state.zoom;
    this.navigate({ view: "table", zoom, function: this.profile.functionOf[frame] });
  }

  showFunctionInGraph() {
    const { name } = this.profile.frames[this.state.function];
    this.navigate({ view: "flame", zoom: "", search: exactPattern(name) });
  }

  /** @param {boolean} dark */
  setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    this.palette = new Palette(dark);
    if (this.diff) this.diff.showLegend(this.palette);
    else showLegend(this.profile, this.palette);
    this.#render();
  }

  #stateInUrl() {
    const state = parseFragment(location.hash);
    return state.thread < this.profile.threads.length ? state : { ...state, thread: ALL_THREADS };
  }

  #render() {
    const { thread, search, view } = this.state;
    if (thread !== this.selection.calls.thread) {
      this.selection = new ThreadSelection(this.profile, thread);
    }
    if (search !== this.#searched) {
      this.#searched = search;
      this.#matches = search ? matchFrames(this.profile.frames, search) : null;
    }
    const isEmpty = this.selection.calls.total(ROOT) === 0;
    this.#renderControls();
    showNotice(isEmpty ? "This profile has no samples." : "");
    byId("table").hidden = isEmpty || view !== "table";
    if (isEmpty) this.chart.show(null);
    else if (view === "table") this.#renderTable();
    else this.#renderGraph();
  }

  #renderControls() {
    const { thread, search, view, zoom } = this.state;
    for (const button of byId("views").querySelectorAll("button")) {
      button.setAttribute("aria-pressed", String(button.dataset.view === view));
    }
    /** @type {HTMLSelectElement} */ (byId("thread")).value = String(thread);
    /** @type {HTMLSelectElement} */ (byId("colour")).value = this.state.colour;
    /** @type {HTMLInputElement} */ (byId("search")).value = search;
    byId("reset").hidden = view === "table" || this.graph.locate(zoom) === ROOT;

    const { calls } = this.selection;
    const matches = this.#matches;
    const invalid = search !== "" && !matches;
    const share = matches && formatShare(matchedWeight(calls, matches), calls.total(ROOT));
    byId("matched").textContent = share ? `${share} matched` : invalid ? "Invalid regex" : "";
    byId("matched").classList.toggle("warning", invalid);
    byId("search").setAttribute("aria-invalid", String(invalid));
  }

  #renderTable() {
    const { selection, state } = this;
    this.chart.show(null);
    showFunctionPanel(selection.calls, state.function, this.table.onChoose);
    this.table.show(
      { selection, sort: state.sort, matches: this.#matches, diff: this.diff },
      state.function,
    );
    if (this.table.isEmpty) showNotice("No function matches.");
  }

  #renderGraph() {
    const { profile, graph, palette, state, diff } = this;
    const matches = this.#matches;
    const measure = state.colour === "self" ? "self" : "total";
    this.chart.show({
      diff,
      profile,
      graph,
      palette,
      matches,
      zoom: graph.locate(state.zoom),
      rootAtBottom: state.view === "flame",
      colouring:
        diff && !matches
          ? diff.colouring(graph, palette, measure)
          : colourByKind(profile, graph, palette, matches),
    });
  }
}
