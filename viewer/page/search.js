// Searching frame names by regular expression.

/** @import { Frame } from "./profile.js" */
/** @import { TopDown } from "./top-down.js" */

/**
 * Marks the matching frames, or returns null if the pattern is no regular expression.
 * Case matters only if the pattern has a capital.
 * @param {Frame[]} frames @param {string} pattern
 */
export function matchFrames(frames, pattern) {
  try {
    const regex = new RegExp(pattern, /[A-Z]/.test(pattern) ? "" : "i");
    return Uint8Array.from(frames, ({ name }) => Number(regex.test(name)));
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

/**
 * The weight of the stacks that have at least one matching frame.
 * @param {TopDown} calls @param {Uint8Array} matches
 */
export function matchedWeight(calls, matches) {
  const { size, frame, end } = calls.tree;
  let weight = 0;
  for (let node = 1; node < size; node = matches[frame[node]] ? end[node] : node + 1) {
    if (matches[frame[node]]) weight += calls.total(node);
  }
  return weight;
}

/** @param {string} name */
export function exactPattern(name) {
  return `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
}
