// Describes one box: at length in the tooltip, and in a line for the status bar.

import { byId, element } from "./dom.js";
import { formatShare, formatSource, formatWeight } from "./format.js";
import { KINDS } from "./kinds.js";
import { nodeName } from "./painter.js";
import { THREAD } from "./profile.js";
import { ROOT } from "./tree.js";

/** @import { Cost } from "./graph.js" */
/** @import { Scene } from "./painter.js" */

const POINTER_GAP = 14;

/** @param {Scene} scene @param {Cost} cost */
function describeCost({ profile, graph }, { weight, samples }) {
  const { unit } = profile.summary;
  const parts = [formatShare(weight, graph.total(ROOT)), formatWeight(weight, unit)];
  if (samples && unit !== "samples") parts.push(formatWeight(samples, "samples"));
  return parts.join(" · ");
}

/** @param {Scene} scene @param {number} node */
function tooltipRows(scene, node) {
  const { profile, graph, diff } = scene;
  const rows = diff
    ? [
        ["Total", diff.describe(graph, node, "total")],
        ["Self", diff.describe(graph, node, "self")],
      ]
    : graph.costs(node).map((cost) => [cost.label, describeCost(scene, cost)]);
  if (node === ROOT) return rows;
  const frame = profile.frames[graph.frame(node)];
  const flags = graph.flags(node);
  const kinds = KINDS.filter(({ flag }) => flags & flag).map(({ label }) => label);
  rows.push(["Module", frame.module], ["Source", formatSource(frame)]);
  rows.push(["Kind", flags & THREAD ? "thread" : kinds.join(", ")]);
  return rows.filter(([, value]) => value);
}

/** @param {Scene} scene @param {number} node */
export function describeNode(scene, node) {
  const weight = scene.graph.total(node);
  const name = nodeName(scene.profile, scene.graph, node);
  if (scene.diff) return `${scene.diff.describe(scene.graph, node, "total")} · ${name}`;
  return `${describeCost(scene, { label: "", weight })} · ${name}`;
}

/**
 * Shows the tooltip beside a point of the window, on whichever side has room.
 * @param {Scene} scene @param {number} node @param {number} x @param {number} y
 */
export function showTooltip(scene, node, x, y) {
  const tooltip = byId("tooltip");
  const cells = tooltipRows(scene, node).flatMap(([label, value]) => [
    element("dt", "", label),
    element("dd", "", value),
  ]);
  const name = nodeName(scene.profile, scene.graph, node);
  tooltip.replaceChildren(element("strong", "", name), element("dl", "", ...cells));
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const left = Math.min(x + POINTER_GAP, innerWidth - offsetWidth - POINTER_GAP / 2);
  const fitsBelow = y + POINTER_GAP + offsetHeight < innerHeight;
  const top = fitsBelow ? y + POINTER_GAP : Math.max(y - POINTER_GAP - offsetHeight, 0);
  tooltip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
