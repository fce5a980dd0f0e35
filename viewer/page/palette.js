// What colour a box gets. The painter asks per node, so another colouring can stand in for this.

import { INLINED, JIT, KERNEL, THREAD, TRUNCATED, UNNAMED } from "./profile.js";
import { ROOT } from "./tree.js";

/** @import { Graph } from "./graph.js" */
/** @import { Profile } from "./profile.js" */

const LIGHT = { text: "#261c14", faintText: "#77716a", mark: "#261c1480", sliver: "#e6c3a5" };
const DARK = { text: "#fff8f0", faintText: "#9a9aa0", mark: "#fff8f099", sliver: "#63493a" };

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
    this.ink = dark ? DARK : LIGHT;
    this.match = dark ? "#9345c4" : "#dda2f7";
    this.unmatched = dark ? "#2c2e35" : "#eeebe7";
  }

  /** @param {number} flags @param {number} shade In [0, 1). */
  fill(flags, shade) {
    const { dark } = this;
    if (flags & TRUNCATED) return dark ? "#7a3340" : "#f7c3cb";
    if (flags & THREAD) return dark ? "#3d4452" : "#d8dde6";
    let hue = 10 + 36 * shade;
    let saturation = dark ? 56 : 90;
    if (flags & KERNEL) hue = 198 + 24 * shade;
    else if (flags & JIT) [hue, saturation] = [125 + 35 * shade, saturation * 0.55];
    if (flags & UNNAMED) saturation *= 0.2;
    const lightness = dark ? 39 - 5 * shade : 74 - 5 * shade;
    const paler = flags & INLINED ? (dark ? -10 : 12) : 0;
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
