// The profile that profmill writes into the page. docs/flame-page.md describes the JSON.

import { decodeTree } from "./tree.js";

export const KERNEL = 1;
export const INLINED = 2;
export const JIT = 4;
export const REPAIRED = 8;
export const TRUNCATED = 16;
export const THREAD = 32;
export const UNNAMED = 64;
export const NOT_A_FUNCTION = TRUNCATED | THREAD;

/**
 * @typedef {object} ProfileJson
 * @property {string} title
 * @property {string | null} command
 * @property {string} event
 * @property {string} unit
 * @property {number} samples
 * @property {number | null} whole
 * @property {number} unnamed
 * @property {number | null} duration_ns
 * @property {number} weight_scale
 * @property {string[]} modules
 * @property {string[]} files
 * @property {[string, number, number, number, number][]} frames
 * @property {[string | null, number, number][]} threads
 * @property {string} tree
 * @property {DiffJson} [diff] Without it, this is one profile.
 */

/** @typedef {{base_runs: number, new_runs: number, nodes: string, frames: string}} DiffJson */

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} module Empty if unknown.
 * @property {string} file Empty if unknown.
 * @property {number} line 0 if unknown.
 * @property {number} flags
 */

export class Profile {
  /** @type {Int32Array | undefined} */
  #functionOf;

  /** @param {ProfileJson} json */
  constructor({ tree, frames, threads, modules, files, weight_scale, ...summary }) {
    this.summary = summary;
    this.tree = decodeTree(tree, weight_scale);
    this.threads = threads.map(([name, pid, tid]) => ({ name, pid, tid }));
    /** @type {Frame[]} */
    this.frames = frames.map(([name, module, file, line, flags]) => ({
      name,
      module: modules[module] ?? "",
      file: files[file] ?? "",
      line,
      flags,
    }));
  }

  /** Each frame's function id, which is the index of the first frame with its name and module. */
  get functionOf() {
    if (!this.#functionOf) {
      const ids = new Map();
      this.#functionOf = Int32Array.from(this.frames, ({ name, module, flags }, index) => {
        const key = `${flags & NOT_A_FUNCTION}\0${module}\0${name}`;
        if (!ids.has(key)) ids.set(key, index);
        return ids.get(key);
      });
    }
    return this.#functionOf;
  }

  /** @param {number} frame */
  isFunction(frame) {
    return frame in this.frames && !(this.frames[frame].flags & NOT_A_FUNCTION);
  }
}
