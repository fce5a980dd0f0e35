// Decodes the call tree into columns. Nodes are numbered in preorder, so a subtree is a range of
// numbers and no walk needs recursion.

export const ROOT = 0;
export const NONE = -1;

/**
 * @typedef {object} Tree
 * @property {number} size
 * @property {Int32Array} frame NONE for the root.
 * @property {Int32Array} parent
 * @property {Int32Array} depth
 * @property {Int32Array} end The first node after the subtree.
 * @property {Entries} entries
 */

/**
 * The self cost of one node in one thread.
 * @typedef {object} Entries
 * @property {number} size
 * @property {Int32Array} node
 * @property {Int32Array} thread
 * @property {Float64Array} samples
 * @property {Float64Array} weight
 */

/** @param {string} text @returns {Uint8Array} */
function decodeBase64(text) {
  if ("fromBase64" in Uint8Array && typeof Uint8Array.fromBase64 === "function") {
    return Uint8Array.fromBase64(text);
  }
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

class NumberReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.position = 0;
  }

  // LEB128, by multiplying, since shifts stop at 32 bits.
  next() {
    let value = 0;
    for (let scale = 1; this.position < this.bytes.length; scale *= 128) {
      const byte = this.bytes[this.position++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new Error("the call tree is cut short");
  }
}

/** @param {string} base64 @param {number} weightScale @returns {Tree} */
export function decodeTree(base64, weightScale) {
  const reader = new NumberReader(decodeBase64(base64));
  // A node or an entry takes three bytes or more, and pages never written cost nothing.
  const capacity = Math.ceil(reader.bytes.length / 3);
  const ids = () => new Int32Array(capacity);
  const costs = () => new Float64Array(capacity);
  const entries = { size: 0, node: ids(), thread: ids(), samples: costs(), weight: costs() };
  const [frame, parent, depth, end, childrenLeft] = [ids(), ids(), ids(), ids(), ids()];
  let size = 0;
  let level = 0;
  let open = NONE;
  do {
    const node = size++;
    frame[node] = reader.next();
    parent[node] = open;
    depth[node] = level;
    childrenLeft[level++] = reader.next();
    for (let left = reader.next(); left > 0; left--) {
      const entry = entries.size++;
      entries.node[entry] = node;
      entries.thread[entry] = reader.next();
      entries.samples[entry] = reader.next();
      entries.weight[entry] = reader.next() * weightScale;
    }
    for (open = node; level > 0 && childrenLeft[level - 1]-- === 0; level--) {
      end[open] = size;
      open = parent[open];
    }
  } while (level > 0);
  frame[ROOT] = NONE;
  return { size, frame, parent, depth, end, entries };
}
