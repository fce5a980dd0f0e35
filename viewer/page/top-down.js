// The call tree weighed for one thread or all: the Graph behind the flame and icicle views.
// One running sum of self weights, in preorder, gives every box's position, total and self.

import { NONE, ROOT } from "./tree.js";

/** @import { Profile } from "./profile.js" */

export const ALL_THREADS = -1;

/** @param {Profile} profile @param {Float64Array} column @param {number} thread */
function runningSum({ tree: { size, entries } }, column, thread) {
  const before = new Float64Array(size + 1);
  for (let i = 0; i < entries.size; i++) {
    if (thread === ALL_THREADS || entries.thread[i] === thread) {
      before[entries.node[i] + 1] += column[i];
    }
  }
  for (let node = 0; node < size; node++) before[node + 1] += before[node];
  return before;
}

export class TopDown {
  /** @type {Float64Array | undefined} */
  #samplesBefore;

  /** @param {Profile} profile @param {number} thread */
  constructor(profile, thread) {
    this.profile = profile;
    this.tree = profile.tree;
    this.thread = thread;
    this.weightBefore = runningSum(profile, this.tree.entries.weight, thread);
  }

  /** @param {number} node */
  frame(node) {
    return this.tree.frame[node];
  }

  /** @param {number} node */
  flags(node) {
    return node === ROOT ? 0 : this.profile.frames[this.frame(node)].flags;
  }

  /** @param {number} node */
  depth(node) {
    return this.tree.depth[node];
  }

  /** @param {number} node */
  start(node) {
    return this.weightBefore[node];
  }

  /** @param {number} node */
  total(node) {
    return this.weightBefore[this.tree.end[node]] - this.weightBefore[node];
  }

  /** @param {number} node */
  self(node) {
    return this.weightBefore[node + 1] - this.weightBefore[node];
  }

  /** @param {number} node */
  parent(node) {
    return this.tree.parent[node];
  }

  /** @param {number} node */
  firstChild(node) {
    return this.#firstWithWeight(node + 1, node);
  }

  /** @param {number} node */
  nextSibling(node) {
    return this.#firstWithWeight(this.tree.end[node], this.parent(node));
  }

  /** @param {number} from @param {number} parent */
  #firstWithWeight(from, parent) {
    const { end } = this.tree;
    for (let node = from; node < end[parent]; node = end[node]) {
      if (this.total(node) > 0) return node;
    }
    return NONE;
  }

  /** @param {number} node */
  deepest(node) {
    const { depth, end } = this.tree;
    let deepest = depth[node];
    for (let inner = node; inner < end[node]; inner++) {
      if (depth[inner] > deepest && this.total(inner) > 0) deepest = depth[inner];
    }
    return deepest;
  }

  /** @param {number} node */
  costs(node) {
    const { entries, end } = this.tree;
    const before = (this.#samplesBefore ??= runningSum(this.profile, entries.samples, this.thread));
    return [
      { label: "Total", weight: this.total(node), samples: before[end[node]] - before[node] },
      { label: "Self", weight: this.self(node), samples: before[node + 1] - before[node] },
    ];
  }

  /** @param {number} node */
  address(node) {
    return node === ROOT ? "" : String(node);
  }

  /** @param {string} address */
  locate(address) {
    const node = Number(address);
    return node < this.tree.size && this.total(node) > 0 ? node : ROOT;
  }
}
