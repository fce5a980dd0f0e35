// The special kinds of frame. Each has a texture, so that none is told by colour alone.

import { INLINED, JIT, KERNEL, REPAIRED, TRUNCATED } from "./profile.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/**
 * @typedef {object} Kind
 * @property {number} flag
 * @property {string} label
 * @property {string} meaning
 * @property {(context: CanvasRenderingContext2D, box: Rectangle) => void} trace Adds to the path.
 * @property {number[]} dash
 * @property {number} lineWidth
 */

const HATCH_SPACING = 8;
const MARK_OPACITY = 0.55;

/** @type {Kind["trace"]} */
function underline(context, { x, y, width, height }) {
  context.moveTo(x, y + height - 1);
  context.lineTo(x + width, y + height - 1);
}

/** @type {Kind["trace"]} */
function outline(context, { x, y, width, height }) {
  context.rect(x + 0.5, y + 0.5, width - 1, height - 1);
}

/** @type {Kind["trace"]} */
function hatch(context, { x, y, width, height }) {
  for (let foot = HATCH_SPACING / 2 - height; foot < width; foot += HATCH_SPACING) {
    const from = Math.max(foot, 0);
    const to = Math.min(foot + height, width);
    context.moveTo(x + from, y + height - (from - foot));
    context.lineTo(x + to, y + height - (to - foot));
  }
}

/** @type {Kind["trace"]} */
function tornEdge(context, { x, y, width, height }) {
  context.moveTo(x, y + height - 1);
  for (let tooth = 1; 3 * tooth <= width; tooth++) {
    context.lineTo(x + 3 * tooth, y + height - (tooth % 2 ? 4 : 1));
  }
}

/** @type {Kind[]} */
export const KINDS = [
  {
    flag: KERNEL,
    label: "kernel",
    meaning: "Runs in the kernel",
    trace: underline,
    dash: [],
    lineWidth: 2,
  },
  {
    flag: INLINED,
    label: "inlined",
    meaning: "Compiled into its caller",
    trace: outline,
    dash: [3, 2],
    lineWidth: 0.7,
  },
  {
    flag: JIT,
    label: "JIT",
    meaning: "Compiled while the program ran",
    trace: underline,
    dash: [2, 3],
    lineWidth: 2,
  },
  {
    flag: REPAIRED,
    label: "repaired",
    meaning: "Inferred from other samples, not recorded",
    trace: hatch,
    dash: [],
    lineWidth: 0.5,
  },
  {
    flag: TRUNCATED,
    label: "cut off",
    meaning: "The outer frames of these stacks are missing",
    trace: tornEdge,
    dash: [],
    lineWidth: 1,
  },
];

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Rectangle} box @param {number} flags @param {string} colour
 */
export function markKinds(context, box, flags, colour) {
  for (const { flag, trace, dash, lineWidth } of KINDS) {
    if (!(flags & flag)) continue;
    context.save();
    context.globalAlpha = MARK_OPACITY;
    context.strokeStyle = colour;
    context.lineWidth = lineWidth;
    context.setLineDash(dash);
    context.beginPath();
    trace(context, box);
    context.stroke();
    context.restore();
  }
}
