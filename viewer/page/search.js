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
 * The matching nodes that lie inside no other, so that no stack is in two of them.
 * @param {TopDown} calls @param {Uint8Array} matches
 */
function outermostMatches(calls, matches) {
  const { size, frame, end } = calls.tree;
  const nodes = [];
  for (let node = 1; node < size; node = matches[frame[node]] ? end[node] : node + 1) {
    if (matches[frame[node]] && calls.total(node) > 0) nodes.push(node);
  }
  return nodes;
}

/** @param {TopDown} calls @param {Uint8Array} matches */
export function matchedWeight(calls, matches) {
  return outermostMatches(calls, matches).reduce((sum, node) => sum + calls.total(node), 0);
}

/**
 * Cycles through the matches, heaviest first. Stays at `node` if there are none.
 * @param {TopDown} calls @param {Uint8Array} matches @param {number} node
 */
export function matchAfter(calls, matches, node) {
  const nodes = outermostMatches(calls, matches).sort((a, b) => calls.total(b) - calls.total(a));
  return nodes[(nodes.indexOf(node) + 1) % nodes.length] ?? node;
}

/** @param {string} name */
export function exactPattern(name) {
  return `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
}
