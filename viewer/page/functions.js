// Costs per function. A sample counts once for a function, however often its stack repeats it.

/** @import { TopDown } from "./top-down.js" */

/** @typedef {{self: Float64Array, total: Float64Array}} FunctionCosts Indexed by function id. */

/** Sums subtrees per function. Given nodes in preorder, it skips those inside a counted one. */
class Tally {
  /** @param {TopDown} calls */
  constructor(calls) {
    this.calls = calls;
    this.weights = new Float64Array(calls.profile.frames.length);
    this.countedUntil = new Int32Array(this.weights.length);
  }

  /** @param {number} id @param {number} node */
  add(id, node) {
    if (node < this.countedUntil[id]) return;
    this.weights[id] += this.calls.total(node);
    this.countedUntil[id] = this.calls.tree.end[node];
  }
}

/** @param {TopDown} calls @returns {FunctionCosts} */
export function functionCosts(calls) {
  const { functionOf } = calls.profile;
  const self = new Float64Array(functionOf.length);
  const totals = new Tally(calls);
  for (let node = 1; node < calls.tree.size; node++) {
    const id = functionOf[calls.frame(node)];
    self[id] += calls.self(node);
    totals.add(id, node);
  }
  return { self, total: totals.weights };
}

/**
 * The weight of each direct call to and from a function, by the other function's id.
 * @param {TopDown} calls @param {number} id
 */
export function callersAndCallees(calls, id) {
  const { functionOf } = calls.profile;
  const callers = new Tally(calls);
  const callees = new Tally(calls);
  for (let node = 1; node < calls.tree.size; node++) {
    if (calls.depth(node) === 1) continue;
    const caller = functionOf[calls.frame(calls.parent(node))];
    const callee = functionOf[calls.frame(node)];
    if (callee === id) callers.add(caller, node);
    if (caller === id) callees.add(callee, node);
  }
  return { callers: callers.weights, callees: callees.weights };
}

/**
 * The ids of the real functions that have some weight, heaviest first.
 * @param {TopDown} calls @param {Float64Array} weights
 */
export function rankFunctions({ profile }, weights) {
  const ids = [...weights.keys()].filter((id) => weights[id] > 0 && profile.isFunction(id));
  return ids.sort((a, b) => weights[b] - weights[a]);
}
