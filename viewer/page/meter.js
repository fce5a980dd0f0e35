// A weight shown as an amount, a share and a bar.

import { element } from "./dom.js";
import { formatAmount, formatShare } from "./format.js";
import { ROOT } from "./tree.js";

/** @import { TopDown } from "./top-down.js" */

/** @param {TopDown} calls @param {number} weight */
export function meter(calls, weight) {
  const whole = calls.total(ROOT);
  const amount = element("span", "amount", formatAmount(weight, calls.profile.summary.unit));
  const made = element(
    "span",
    "meter",
    amount,
    element("span", "share", formatShare(weight, whole)),
  );
  made.style.setProperty("--share", `${(100 * weight) / whole}%`);
  return made;
}
