// What colour a box gets. The painter asks per node, so another colouring can stand in for this.

import { INLINED, JIT, KERNEL, THREAD, TRUNCATED, UNNAMED } from "./profile.js";
import { ROOT } from "./tree.js";

/** @import { Graph } from "./graph.js" */
/** @import { Profile } from "./profile.js" */

// Boxes are bright in both themes, since darkened yellows and oranges turn to mud.
const BOX_TEXT = "#1f150e";
const LIGHT_INK = { text: BOX_TEXT, strong: "#1f150e", faintText: "#6b655e", sliver: "#efcdb0" };
const DARK_INK = { text: BOX_TEXT, strong: "#fff", faintText: "#a09fa3", sliver: "#94684e" };

/**
 * A number in [0, 1) that depends on the name alone, so a function keeps its colour everywhere.
 * @param {string} name
 */
function nameHash(name) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
}

export class Palette {
  /** @param {boolean} dark */
  constructor(dark) {
    this.dark = dark;
    this.ink = dark ? DARK_INK : LIGHT_INK;
    this.match = dark ? "#c98bf0" : "#dda2f7";
    this.unmatched = dark ? "#2c2e35" : "#eeebe7";
  }

  /** @param {number} flags @param {number} shade In [0, 1). */
  fill(flags, shade) {
    const { dark } = this;
    if (flags & TRUNCATED) return dark ? "#dd93a2" : "#f7c3cb";
    if (flags & THREAD) return dark ? "#98a2b3" : "#d8dde6";
    let hue = 10 + 36 * shade;
    let saturation = dark ? 70 : 90;
    if (flags & KERNEL) hue = 198 + 16 * shade;
    else if (flags & JIT) [hue, saturation] = [125 + 35 * shade, saturation * 0.55];
    if (flags & UNNAMED) saturation *= 0.2;
    const lightness = (dark ? 64 : 74) - 5 * shade;
    const paler = flags & INLINED ? 12 : 0;
    return `hsl(${hue} ${saturation}% ${lightness + paler}%)`;
  }
}

/** @typedef {(node: number) => {fill: string, text: string}} Colouring */

/**
 * Colours boxes by kind and name or, during a search, by whether they match.
 * @param {Profile} profile @param {Graph} graph @param {Palette} palette
 * @param {Uint8Array | null} matches
 * @returns {Colouring}
 */
export function colourByKind({ frames }, graph, palette, matches) {
  const { text, faintText } = palette.ink;
  return (node) => {
    const frame = graph.frame(node);
    if (matches?.[frame]) return { fill: palette.match, text };
    if (matches) return { fill: palette.unmatched, text: faintText };
    if (node === ROOT) return { fill: palette.fill(THREAD, 0), text };
    return { fill: palette.fill(graph.flags(node), nameHash(frames[frame].name)), text };
  };
}
