// Paints the part of a graph that is in view. The work is bounded by the pixels, not the nodes:
// a box that covers no pixel boundary is skipped with its subtree, and slivers merge into runs.

import { endOf, walk } from "./graph.js";
import { markKinds } from "./kinds.js";
import { INLINED } from "./profile.js";
import { ROOT } from "./tree.js";
import { ROW_HEIGHT } from "./viewport.js";

/** @import { Diff } from "./diff.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Rectangle } from "./kinds.js" */
/** @import { Colouring, Palette } from "./palette.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Viewport } from "./viewport.js" */

/**
 * @typedef {object} Scene
 * @property {Profile} profile
 * @property {Diff | null} diff
 * @property {Graph} graph
 * @property {number} zoom
 * @property {boolean} rootAtBottom
 * @property {Palette} palette
 * @property {Colouring} colouring
 * @property {Uint8Array | null} matches
 */

const FONT = '12px ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';
const PADDING = 5;
const GAP = 1;
const NARROWEST_BOX = 3;
const NARROWEST_MARKED_BOX = 6;
const ANCESTOR_OPACITY = 0.4;

/** @param {Profile} profile @param {Graph} graph @param {number} node */
export function nodeName({ frames }, graph, node) {
  return node === ROOT ? "all" : frames[graph.frame(node)].name;
}

/**
 * Cuts out the middle, since qualified names tend to differ at the end.
 * @param {string} name @param {number} room In characters.
 */
function fitLabel(name, room) {
  if (name.length <= room) return name;
  if (room < 3) return "";
  const tail = room < 12 ? 0 : Math.floor(room / 2);
  return `${name.slice(0, room - 1 - tail)}…${name.slice(name.length - tail)}`;
}

/** @param {number} coordinate */
function snap(coordinate) {
  return Math.round(coordinate * devicePixelRatio) / devicePixelRatio;
}

export class Painter {
  /**
   * The run of slivers that each row has yet to paint.
   * @type {Map<number, {from: number, to: number, fill: string}>}
   */
  #runs = new Map();

  /** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Scene} scene */
  constructor(context, viewport, scene) {
    this.context = context;
    this.viewport = viewport;
    this.scene = scene;
    context.font = FONT;
    context.textBaseline = "middle";
    this.characterWidth = context.measureText("m").width;
  }

  paintGraph() {
    const { viewport } = this;
    const { graph } = this.scene;
    const { first, last } = viewport.visibleDepths();
    walk(graph, (node) => {
      const from = Math.round(viewport.x(graph.start(node)));
      const to = Math.round(viewport.x(endOf(graph, node)));
      if (to === from) return false;
      const depth = graph.depth(node);
      if (depth < first) return true;
      if (to - from >= NARROWEST_BOX) this.#paintBox(node);
      else this.#addSliver(node, from, to);
      return depth < last;
    });
    for (const depth of this.#runs.keys()) this.#paintRun(depth);
  }

  /** @param {number} node @param {number} lineWidth */
  outline(node, lineWidth) {
    const { context } = this;
    const { x, y, width, height } = this.rectangle(node);
    context.strokeStyle = this.scene.palette.ink.strong;
    context.lineWidth = lineWidth;
    context.setLineDash([]);
    context.strokeRect(x - 0.5, y - 0.5, width + 1, height + 1);
  }

  /** @param {number} node @returns {Rectangle} */
  rectangle(node) {
    const { graph } = this.scene;
    const x = snap(Math.round(this.viewport.x(graph.start(node))));
    const right = snap(Math.round(this.viewport.x(endOf(graph, node))) - GAP);
    const y = snap(this.viewport.y(graph.depth(node)));
    return { x, y, width: Math.max(right - x, 0), height: snap(ROW_HEIGHT - GAP) };
  }

  /** @param {number} node */
  #paintBox(node) {
    const { context } = this;
    const { profile, graph, zoom, palette, colouring } = this.scene;
    const box = this.rectangle(node);
    const flags = graph.flags(node);
    const colours = colouring(node);
    const isAncestor = graph.depth(node) < graph.depth(zoom);
    const text = isAncestor ? palette.ink.strong : colours.text;
    context.globalAlpha = isAncestor ? ANCESTOR_OPACITY : 1;
    context.fillStyle = colours.fill;
    if (box.width < NARROWEST_MARKED_BOX) {
      context.fillRect(box.x, box.y, box.width, box.height);
    } else {
      context.beginPath();
      context.roundRect(box.x, box.y, box.width, box.height, 2);
      context.fill();
      markKinds(context, box, flags, text);
    }
    context.globalAlpha = 1;

    const room = box.width - 2 * PADDING;
    const label = fitLabel(nodeName(profile, graph, node), Math.floor(room / this.characterWidth));
    if (!label) return;
    context.font = flags & INLINED ? `italic ${FONT}` : FONT;
    context.fillStyle = text;
    context.fillText(label, box.x + PADDING, box.y + box.height / 2 + 0.5, room);
  }

  /** @param {number} node @param {number} from @param {number} to */
  #addSliver(node, from, to) {
    const { graph, palette, matches } = this.scene;
    const depth = graph.depth(node);
    let fill = palette.ink.sliver;
    if (matches) fill = matches[graph.frame(node)] ? palette.match : palette.unmatched;
    else if (this.scene.diff) fill = this.scene.colouring(node).fill;
    const run = this.#runs.get(depth);
    if (run?.to === from && run.fill === fill) {
      run.to = to;
    } else {
      this.#paintRun(depth);
      this.#runs.set(depth, { from, to, fill });
    }
  }

  /** @param {number} depth */
  #paintRun(depth) {
    const run = this.#runs.get(depth);
    if (!run) return;
    const y = snap(this.viewport.y(depth));
    this.context.fillStyle = run.fill;
    this.context.fillRect(run.from, y, run.to - run.from, snap(ROW_HEIGHT - GAP));
  }
}
