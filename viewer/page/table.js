// The sortable function table. Rows are made a batch at a time, as scrolling nears them.

import { byId, element } from "./dom.js";
import { baseName, formatCount } from "./format.js";
import { rankFunctions } from "./functions.js";
import { meter } from "./meter.js";

/** @import { Diff } from "./diff.js" */
/** @import { ThreadSelection } from "./selection.js" */

/**
 * @typedef {object} Listing
 * @property {ThreadSelection} selection
 * @property {string} sort A column, after a minus sign if descending.
 * @property {Uint8Array | null} matches
 * @property {Diff | null} diff
 */

const BATCH = 200;

/** @param {Listing} listing */
function sortedIds({ selection: { calls, functions }, sort, matches, diff }) {
  const { frames } = calls.profile;
  /** @param {number} id @param {"self" | "total"} measure */
  const costOf = (id, measure) => {
    const change = diff?.ofFunction(id, measure);
    return change ? Math.abs(change.after - change.before) : functions[measure][id];
  };
  /** @type {Record<string, (id: number) => number | string>} */
  const keys = {
    self: (id) => costOf(id, "self"),
    total: (id) => costOf(id, "total"),
    name: (id) => frames[id].name.toLowerCase(),
    module: (id) => baseName(frames[id].module).toLowerCase(),
  };
  const keyOf = keys[sort.replace("-", "")];
  const direction = sort.startsWith("-") ? -1 : 1;
  return rankFunctions(calls, functions.total)
    .filter((id) => !matches || matches[id])
    .map((id) => ({ id, key: keyOf(id) }))
    .sort((a, b) => direction * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ id }) => id);
}

export class FunctionTable {
  #body = /** @type {HTMLTableSectionElement} */ (byId("functions"));
  #headings = byId("table").querySelectorAll("th");
  /** @type {Listing | null} */
  #listing = null;
  /** @type {number[]} */
  #ids = [];
  #chosenIndex = -1;

  /** @param {(sort: string) => void} onSort @param {(id: number) => void} onChoose */
  constructor(onSort, onChoose) {
    this.onChoose = onChoose;
    for (const heading of this.#headings) {
      const column = String(heading.dataset.sort);
      const orders = [column, `-${column}`];
      const [first, second] = heading.classList.contains("cost") ? orders.reverse() : orders;
      heading.addEventListener("click", () =>
        onSort(this.#listing?.sort === first ? second : first),
      );
    }
    const list = byId("function-list");
    list.addEventListener("scroll", () => {
      const nearEnd = list.scrollTop + 2 * list.clientHeight > list.scrollHeight;
      if (nearEnd) this.#addRowsUpTo(this.#body.rows.length + BATCH);
    });
  }

  get isEmpty() {
    return this.#ids.length === 0;
  }

  /** @param {Listing} listing @param {number} chosen A function id. */
  show(listing, chosen) {
    const { selection, sort, matches } = this.#listing ?? {};
    if (selection !== listing.selection || sort !== listing.sort || matches !== listing.matches) {
      this.#relist(listing);
    }
    this.#body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.#chosenIndex = this.#ids.indexOf(chosen);
    // Making every row up to a function far down the list would stall the page.
    const inReach = this.#chosenIndex < this.#body.rows.length + 10 * BATCH;
    if (inReach) this.#addRowsUpTo(this.#chosenIndex + 1);
    const row = this.#body.rows[this.#chosenIndex];
    row?.setAttribute("aria-current", "true");
    row?.scrollIntoView({ block: "nearest" });
    const count = this.#ids.length;
    byId("status").textContent = `${formatCount(count)} function${count === 1 ? "" : "s"}`;
  }

  /** The function some rows from the chosen one, if there is any. @param {number} rows */
  neighbour(rows) {
    return this.#ids.at(Math.max(this.#chosenIndex + rows, 0));
  }

  /** @param {Listing} listing */
  #relist(listing) {
    this.#listing = listing;
    this.#ids = sortedIds(listing);
    this.#body.replaceChildren();
    byId("function-list").scrollTop = 0;
    this.#addRowsUpTo(BATCH);
    const order = listing.sort.startsWith("-") ? "descending" : "ascending";
    for (const heading of this.#headings) {
      const sorted = heading.dataset.sort === listing.sort.replace("-", "");
      heading.setAttribute("aria-sort", sorted ? order : "none");
    }
  }

  /** @param {number} count */
  #addRowsUpTo(count) {
    if (!this.#listing) return;
    const { calls, functions } = this.#listing.selection;
    const { diff } = this.#listing;
    for (const id of this.#ids.slice(this.#body.rows.length, count)) {
      const { name, module } = calls.profile.frames[id];
      const row = element(
        "tr",
        "",
        element("td", "", diff?.badge(id, "self") ?? meter(calls, functions.self[id])),
        element("td", "", diff?.badge(id, "total") ?? meter(calls, functions.total[id])),
        Object.assign(element("td", "name", name), { title: name }),
        Object.assign(element("td", "module", baseName(module)), { title: module }),
      );
      row.addEventListener("click", () => this.onChoose(id));
      this.#body.append(row);
    }
  }
}
