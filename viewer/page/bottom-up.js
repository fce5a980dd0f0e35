// The inverted call tree, as a Graph. Whole, it can have as many boxes as all stacks have frames,
// so a box gets its children only when they are first asked for.

import { NONE, ROOT } from "./tree.js";

/** @import { TopDown } from "./top-down.js" */
/** @import { FunctionCosts } from "./functions.js" */

/**
 * A box stands for the stacks in the range [from, to) of `leaves` and `cursors`.
 * @typedef {object} Box
 * @property {number} frame A function id.
 * @property {number} flags Those that all its stacks agree on.
 * @property {number} depth
 * @property {number} start
 * @property {number} total
 * @property {number} parent
 * @property {number} firstChild
 * @property {number} nextSibling
 * @property {number} from
 * @property {number} to
 */

const UNEXPANDED = -2;

export class BottomUp {
  /** @param {TopDown} calls @param {FunctionCosts} functions */
  constructor(calls, functions) {
    this.calls = calls;
    this.functions = functions;
    const leaves = [];
    for (let node = 1; node < calls.tree.size; node++) {
      if (calls.self(node) > 0 && calls.profile.isFunction(calls.frame(node))) leaves.push(node);
    }
    /** The call tree node in which each stack ends. */
    this.leaves = Int32Array.from(leaves);
    /** The call tree node that each stack reaches next, on its way to the root. */
    this.cursors = this.leaves.slice();
    /** @type {Box[]} */
    this.boxes = [{ ...emptyBox(NONE, NONE, 0), flags: 0 }];
    Object.assign(this.boxes[ROOT], { total: calls.total(ROOT), to: leaves.length });
  }

  /** @param {number} node */
  frame(node) {
    return this.boxes[node].frame;
  }

  /** @param {number} node */
  flags(node) {
    return this.boxes[node].flags;
  }

  /** @param {number} node */
  depth(node) {
    return this.boxes[node].depth;
  }

  /** @param {number} node */
  start(node) {
    return this.boxes[node].start;
  }

  /** @param {number} node */
  total(node) {
    return this.boxes[node].total;
  }

  /** @param {number} node */
  parent(node) {
    return this.boxes[node].parent;
  }

  /** @param {number} node */
  firstChild(node) {
    if (this.boxes[node].firstChild === UNEXPANDED) this.#expand(node);
    return this.boxes[node].firstChild;
  }

  /** @param {number} node */
  nextSibling(node) {
    return this.boxes[node].nextSibling;
  }

  /** @param {number} node */
  deepest(node) {
    const { from, to } = this.boxes[node];
    return this.leaves
      .subarray(from, to)
      .reduce((deepest, leaf) => Math.max(deepest, this.calls.depth(leaf)), 0);
  }

  /** @param {number} node */
  costs(node) {
    if (node === ROOT) return this.calls.costs(ROOT);
    const { frame, total, depth } = this.boxes[node];
    return [
      ...(depth > 1 ? [{ label: "This path", weight: total }] : []),
      { label: "Self", weight: this.functions.self[frame] },
      { label: "Total", weight: this.functions.total[frame] },
    ];
  }

  /**
   * Box numbers depend on what was looked at, so an address is one of the stacks and a depth.
   * @param {number} node
   */
  address(node) {
    if (node === ROOT) return "";
    const { from, to, depth } = this.boxes[node];
    return `${this.leaves.subarray(from, to).reduce((a, b) => Math.min(a, b))}-${depth}`;
  }

  /** @param {string} address */
  locate(address) {
    const { calls } = this;
    const [leaf, depth] = address.split("-");
    let node = ROOT;
    let call = calls.locate(leaf);
    for (; call !== ROOT && this.depth(node) < Number(depth); call = calls.parent(call)) {
      const wanted = this.#functionAt(call);
      node = this.firstChild(node);
      while (node !== NONE && this.frame(node) !== wanted) node = this.nextSibling(node);
      if (node === NONE) return ROOT;
    }
    return node;
  }

  /** @param {number} call */
  #functionAt(call) {
    return call === ROOT ? NONE : this.calls.profile.functionOf[this.calls.frame(call)];
  }

  /**
   * Groups a box's stacks by their next function; those that have ended go under NONE.
   * @param {number} node
   */
  #groupStacks(node) {
    const { from, to, depth } = this.boxes[node];
    /** @type {Map<number, Box>} */
    const groups = new Map();
    for (let i = from; i < to; i++) {
      const frame = this.#functionAt(this.cursors[i]);
      let group = groups.get(frame);
      if (!group) groups.set(frame, (group = emptyBox(frame, node, depth + 1)));
      group.total += this.calls.self(this.leaves[i]);
      group.flags &= this.calls.flags(this.cursors[i]);
      group.to++;
    }
    return groups;
  }

  /** @param {number} node */
  #expand(node) {
    const box = this.boxes[node];
    const groups = this.#groupStacks(node);
    /** @param {Box} group */
    const rank = (group) => (group.frame === NONE ? 0 : group.total);
    const heaviestFirst = [...groups.values()].sort((a, b) => rank(b) - rank(a));

    let { start, from } = box;
    let previous = null;
    box.firstChild = NONE;
    for (const group of heaviestFirst) {
      const count = group.to;
      group.start = start;
      group.from = group.to = from;
      start += group.total;
      from += count;
      if (group.frame === NONE) continue;
      const child = this.boxes.push(group) - 1;
      if (previous) previous.nextSibling = child;
      else box.firstChild = child;
      previous = group;
    }
    this.#dealStacks(box, groups);
  }

  /**
   * Moves each stack into its group's range, and one frame nearer to the root.
   * @param {Box} box @param {Map<number, Box>} groups
   */
  #dealStacks({ from, to }, groups) {
    const leaves = this.leaves.slice(from, to);
    this.cursors.slice(from, to).forEach((call, i) => {
      const slot = /** @type {Box} */ (groups.get(this.#functionAt(call))).to++;
      this.leaves[slot] = leaves[i];
      this.cursors[slot] = this.calls.parent(call);
    });
  }
}

/** @param {number} frame @param {number} parent @param {number} depth @returns {Box} */
function emptyBox(frame, parent, depth) {
  const links = { parent, firstChild: UNEXPANDED, nextSibling: NONE };
  return { frame, flags: ~0, depth, start: 0, total: 0, from: 0, to: 0, ...links };
}
