// What the page adds when it shows two profiles. Their sides are its two threads.

import { byId, element } from "./dom.js";
import { formatWeight } from "./format.js";
import { ThreadSelection } from "./selection.js";
import { ALL_THREADS, TopDown } from "./top-down.js";
import { ROOT } from "./tree.js";

/** @import { Graph } from "./graph.js" */
/** @import { Colouring, Palette } from "./palette.js" */
/** @import { DiffJson, Profile } from "./profile.js" */

/** @typedef {"self" | "total"} Measure */

const NOISE = "j".charCodeAt(0);
const STRONGEST = 9;

/**
 * Orange and blue, which all common kinds of colour blindness tell apart.
 * @param {number} strength Above 0 for slower, below for faster, and 0 for noise.
 * @param {Palette} palette
 */
function fillFor(strength, { dark }) {
  if (strength === 0) return dark ? "#8d9098" : "#e0e0e0";
  const lightness = (dark ? 80 : 88) - (32 * Math.abs(strength)) / STRONGEST;
  return strength > 0 ? `hsl(26 92% ${lightness}%)` : `hsl(209 82% ${lightness + 4}%)`;
}

/** @param {number} before @param {number} after */
function formatRatio(before, after) {
  if (!before || !after) return before ? "vanished" : after ? "new" : "";
  return `${after < before ? "" : "+"}${(100 * (after / before - 1)).toFixed(1)}%`;
}

export class Diff {
  /** @param {Profile} profile @param {DiffJson} verdicts */
  constructor(profile, verdicts) {
    this.profile = profile;
    this.verdicts = verdicts;
    this.sides = [0, 1].map((side) => new ThreadSelection(profile, side));
  }

  /**
   * A box of the bottom-up view stands for a function, and any other for a call path.
   * @param {Graph} graph @param {number} node @param {Measure} measure
   */
  #ofBox(graph, node, measure) {
    if (!(graph instanceof TopDown) && node !== ROOT) {
      return this.ofFunction(graph.frame(node), measure);
    }
    const [before, after] = this.sides.map(({ calls }) => calls[measure](node));
    const letter = this.verdicts.nodes.charCodeAt(2 * node + Number(measure === "total"));
    return { before, after, strength: letter - NOISE };
  }

  /** @param {number} id @param {Measure} measure */
  ofFunction(id, measure) {
    const [before, after] = this.sides.map(({ functions }) => functions[measure][id]);
    const letter = this.verdicts.frames.charCodeAt(2 * id + Number(measure === "total"));
    return { before, after, strength: letter - NOISE };
  }

  /** @param {Graph} graph @param {Palette} palette @param {Measure} measure @returns {Colouring} */
  colouring(graph, palette, measure) {
    return (node) => ({
      fill: fillFor(this.#ofBox(graph, node, measure).strength, palette),
      text: palette.ink.text,
    });
  }

  /** @param {Graph} graph @param {number} node @param {Measure} measure */
  describe(graph, node, measure) {
    const { before, after, strength } = this.#ofBox(graph, node, measure);
    if (!before && !after) return "none";
    const costs = [before, after].map((cost) => formatWeight(cost, this.profile.summary.unit));
    const verdict = strength === 0 ? "not significant" : strength > 0 ? "slower" : "faster";
    return `${costs.join(" → ")} · ${formatRatio(before, after)} · ${verdict}`;
  }

  /** For a cell of the table. @param {number} id @param {Measure} measure */
  badge(id, measure) {
    const { before, after, strength } = this.ofFunction(id, measure);
    const verdict = strength === 0 ? "noise" : strength > 0 ? "slower" : "faster";
    const costs = [before, after].map((cost) => formatWeight(cost, this.profile.summary.unit));
    const badge = element("span", `change ${verdict}`, formatRatio(before, after));
    const amount = element("span", "amount", before || after ? costs.join(" → ") : "");
    return element("span", "compared", amount, badge);
  }

  showControls() {
    document.body.classList.add("diff");
    const picker = byId("thread");
    picker.hidden = byId("colour").hidden = false;
    picker.setAttribute("aria-label", "Widths");
    picker.replaceChildren(
      new Option("Widths: both sides", String(ALL_THREADS)),
      new Option("Widths: before", "0"),
      new Option("Widths: after", "1"),
    );
  }

  /** @param {Palette} palette */
  showLegend(palette) {
    const items = Object.entries({ faster: -7, "within noise": 0, slower: 7 }).map(
      ([label, strength]) => {
        const swatch = element("span", "swatch");
        swatch.style.background = fillFor(strength, palette);
        return element("li", "", swatch, label);
      },
    );
    byId("legend").replaceChildren(...items);
  }
}
