// What the chart needs from a tree of boxes, and the walks that work on any such tree.

import { NONE, ROOT } from "./tree.js";

/**
 * Boxes lie on an axis of weight, each inside its parent. Empty boxes are never returned.
 * @typedef {object} Graph
 * @property {(node: number) => number} frame
 * @property {(node: number) => number} flags
 * @property {(node: number) => number} depth
 * @property {(node: number) => number} start
 * @property {(node: number) => number} total
 * @property {(node: number) => number} parent
 * @property {(node: number) => number} firstChild
 * @property {(node: number) => number} nextSibling
 * @property {(node: number) => number} deepest The greatest depth in the node's subtree.
 * @property {(node: number) => Cost[]} costs
 * @property {(node: number) => string} address Names the node in the URL; empty for the root.
 * @property {(address: string) => number} locate The root, if there is no such node.
 */

/** @typedef {{label: string, weight: number, samples?: number}} Cost */

/**
 * Visits nodes in preorder, entering those for which `visit` returns true.
 * @param {Graph} graph
 * @param {(node: number) => boolean} visit
 */
export function walk(graph, visit) {
  let node = ROOT;
  for (;;) {
    let next = visit(node) ? graph.firstChild(node) : NONE;
    for (; next === NONE; node = graph.parent(node)) {
      if (node === ROOT) return;
      next = graph.nextSibling(node);
    }
    node = next;
  }
}

/** @param {Graph} graph @param {number} node */
export function endOf(graph, node) {
  return graph.start(node) + graph.total(node);
}

/** @param {Graph} graph @param {number} depth @param {number} position */
export function nodeAt(graph, depth, position) {
  let found = NONE;
  walk(graph, (node) => {
    if (position < graph.start(node) || position >= endOf(graph, node)) return false;
    if (graph.depth(node) === depth) found = node;
    return graph.depth(node) < depth;
  });
  return found;
}

/** @param {Graph} graph @param {number} a @param {number} b */
function overlap(graph, a, b) {
  return graph.start(a) < endOf(graph, b) && graph.start(b) < endOf(graph, a);
}

/**
 * The widest child among those that show when zoomed to `zoom`.
 * @param {Graph} graph @param {number} node @param {number} zoom
 */
export function widestChild(graph, node, zoom) {
  let widest = NONE;
  for (let child = graph.firstChild(node); child !== NONE; child = graph.nextSibling(child)) {
    if (!overlap(graph, child, zoom)) continue;
    if (widest === NONE || graph.total(child) > graph.total(widest)) widest = child;
  }
  return widest;
}

/**
 * The boxes on either side of a node in its row, when zoomed to `zoom`.
 * @param {Graph} graph @param {number} node @param {number} zoom
 */
export function rowNeighbours(graph, node, zoom) {
  let left = NONE;
  let right = NONE;
  walk(graph, (other) => {
    if (right !== NONE || !overlap(graph, other, zoom)) return false;
    if (graph.depth(other) < graph.depth(node)) return true;
    if (graph.start(other) < graph.start(node)) left = other;
    else if (other !== node) right = other;
    return false;
  });
  return { left, right };
}

/**
 * The depth of the last box that is nearly as wide as `zoom`.
 * @param {Graph} graph @param {number} zoom
 */
export function trunkDepth(graph, zoom) {
  let node = zoom;
  for (let next = zoom; next !== NONE; next = widestChild(graph, node, zoom)) {
    if (graph.total(next) < 0.9 * graph.total(zoom)) break;
    node = next;
  }
  return graph.depth(node);
}
