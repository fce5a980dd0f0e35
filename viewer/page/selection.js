// The samples of one thread or of all, and what is derived from them on first use.

import { BottomUp } from "./bottom-up.js";
import { functionCosts } from "./functions.js";
import { TopDown } from "./top-down.js";

/** @import { FunctionCosts } from "./functions.js" */
/** @import { Profile } from "./profile.js" */

export class ThreadSelection {
  /** @type {FunctionCosts | undefined} */
  #functions;
  /** @type {BottomUp | undefined} */
  #bottomUp;

  /** @param {Profile} profile @param {number} thread */
  constructor(profile, thread) {
    this.calls = new TopDown(profile, thread);
  }

  get functions() {
    return (this.#functions ??= functionCosts(this.calls));
  }

  get bottomUp() {
    return (this.#bottomUp ??= new BottomUp(this.calls, this.functions));
  }
}
