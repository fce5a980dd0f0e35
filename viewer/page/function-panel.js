// The panel beside the table: one function, with its callers and callees.

import { byId, element } from "./dom.js";
import { formatCount, formatSource } from "./format.js";
import { callersAndCallees, rankFunctions } from "./functions.js";
import { meter } from "./meter.js";

/** @import { TopDown } from "./top-down.js" */

const MOST_LISTED = 500;

/** @param {TopDown} calls @param {Float64Array} weights @param {(id: number) => void} onChoose */
function listItems(calls, weights, onChoose) {
  const ids = rankFunctions(calls, weights);
  const items = ids.slice(0, MOST_LISTED).map((id) => {
    const { name } = calls.profile.frames[id];
    const button = element("button", "", meter(calls, weights[id]), element("span", "name", name));
    button.title = name;
    button.addEventListener("click", () => onChoose(id));
    return element("li", "", button);
  });
  const omitted = ids.length - items.length;
  if (omitted) items.push(element("li", "amount", `and ${formatCount(omitted)} lighter ones`));
  return items;
}

/** @param {TopDown} calls @param {number} id @param {(id: number) => void} onChoose */
export function showFunctionPanel(calls, id, onChoose) {
  byId("function").hidden = !calls.profile.isFunction(id);
  if (byId("function").hidden) return;
  const frame = calls.profile.frames[id];
  const { callers, callees } = callersAndCallees(calls, id);
  const place = [frame.module, formatSource(frame)].filter(Boolean);
  byId("function-name").textContent = frame.name;
  byId("function-place").textContent = place.join(" · ");
  byId("callers").replaceChildren(...listItems(calls, callers, onChoose));
  byId("callees").replaceChildren(...listItems(calls, callees, onChoose));
}
