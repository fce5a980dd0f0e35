// The parts of the page that describe the whole profile: its header, thread list and legend.

import { blankContext, byId, element } from "./dom.js";
import { formatCount, formatShare, formatTime, formatWeight } from "./format.js";
import { KINDS, markKinds } from "./kinds.js";
import { ALL_THREADS } from "./top-down.js";

/** @import { Palette } from "./palette.js" */
/** @import { Profile } from "./profile.js" */

// Beyond this share of cut-off or unnamed stacks, the figure is shown as a warning.
const WORRYING_SHARE = 0.1;
const SWATCH = { x: 0, y: 0, width: 24, height: 14 };

/** @param {string} label @param {string} value @param {boolean} worrying */
function fact(label, value, worrying = false) {
  return element(
    "div",
    "",
    element("dt", "", label),
    element("dd", worrying ? "warning" : "", value),
  );
}

/** @param {Profile} profile */
function threadWeights({ threads, tree: { entries } }) {
  const weights = new Float64Array(threads.length);
  for (let i = 0; i < entries.size; i++) weights[entries.thread[i]] += entries.weight[i];
  return weights;
}

/** @param {Profile} profile @param {number} weight */
function showFacts({ summary }, weight) {
  const { event, unit, samples, whole, unnamed, duration_ns } = summary;
  const facts = byId("facts");
  if (event) facts.append(fact("Event", event));
  facts.append(fact("Samples", formatCount(samples)));
  if (summary.diff) {
    const { base_runs, new_runs } = summary.diff;
    facts.append(fact("Runs", `${base_runs} before, ${new_runs} after`));
    if (base_runs + new_runs === 2) facts.append(fact("Run-to-run noise", "unknown", true));
    return;
  }
  if (unit !== "samples") facts.append(fact("Measured", formatWeight(weight, unit)));
  if (duration_ns) facts.append(fact("Duration", formatTime(duration_ns)));
  if (samples === 0) return;
  const limit = samples * WORRYING_SHARE;
  if (whole === null) facts.append(fact("Whole stacks", "unknown"));
  else facts.append(fact("Whole stacks", formatShare(whole, samples), samples - whole > limit));
  if (unnamed)
    facts.append(fact("With unnamed frames", formatShare(unnamed, samples), unnamed > limit));
}

/** @param {Profile} profile @param {Float64Array} weights @param {number} total */
function listThreads({ threads }, weights, total) {
  const sampled = [...threads.keys()].filter((index) => weights[index] > 0);
  const picker = byId("thread");
  picker.hidden = sampled.length < 2;
  picker.append(new Option(`All ${formatCount(sampled.length)} threads`, String(ALL_THREADS)));
  for (const index of sampled.sort((a, b) => weights[b] - weights[a])) {
    const { name, pid, tid } = threads[index];
    const ids = [...new Set([pid, tid])].filter((id) => id >= 0).join("/");
    const label = `${name ?? "unnamed"}${ids && ` (${ids})`}`;
    picker.append(new Option(`${formatShare(weights[index], total)} · ${label}`, String(index)));
  }
}

/** @param {Profile} profile */
export function showHeader(profile) {
  const { title, command } = profile.summary;
  document.title = `${title} · profmill`;
  byId("title").textContent = title;
  byId("command").textContent = byId("command").title = command ?? "";
  const weights = threadWeights(profile);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  showFacts(profile, total);
  listThreads(profile, weights, total);
}

/**
 * Explains the kinds of frame that this profile has.
 * @param {Profile} profile @param {Palette} palette
 */
export function showLegend({ frames }, palette) {
  const present = frames.reduce((all, { flags }) => all | flags, 0);
  const items = KINDS.filter(({ flag }) => present & flag).map(({ flag, label, meaning }) => {
    const swatch = element("canvas", "");
    const context = blankContext(swatch, SWATCH.width, SWATCH.height);
    context.fillStyle = palette.fill(flag, 0.5);
    context.fillRect(0, 0, SWATCH.width, SWATCH.height);
    markKinds(context, SWATCH, flag, palette.ink.text);
    return Object.assign(element("li", "", swatch, label), { title: meaning });
  });
  byId("legend").replaceChildren(...items);
}
