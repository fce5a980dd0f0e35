// Numbers and names as people read them.

/** @import { Frame } from "./profile.js" */

/** @type {[number, string][]} */
const TIME_UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
];

/** @type {[number, string][]} */
const LARGE_COUNTS = [
  [1e12, "T"],
  [1e9, "G"],
  [1e6, "M"],
];

/** @param {number} value @param {[number, string][]} units */
function inLargestUnit(value, units) {
  const unit = units.find(([size]) => value >= size);
  if (!unit) return null;
  const scaled = value / unit[0];
  return `${scaled.toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0)} ${unit[1]}`;
}

/**
 * Avoids Intl, whose start-up would delay the first draw.
 * @param {number} count
 */
export function formatCount(count) {
  // A mean over runs need not be whole.
  return String(count < 100 ? Number(count.toFixed(2)) : Math.round(count)).replace(
    /\B(?=(\d{3})+$)/g,
    ",",
  );
}

/** @param {number} nanoseconds */
export function formatTime(nanoseconds) {
  return inLargestUnit(nanoseconds, TIME_UNITS) ?? `${Math.round(nanoseconds)} ns`;
}

/**
 * A weight for a narrow column: a count goes without its unit.
 * @param {number} weight @param {string} unit
 */
export function formatAmount(weight, unit) {
  if (unit === "nanoseconds") return formatTime(weight);
  return inLargestUnit(weight, LARGE_COUNTS) ?? formatCount(weight);
}

/** @param {number} weight @param {string} unit */
export function formatWeight(weight, unit) {
  if (unit === "nanoseconds") return formatTime(weight);
  const isOne = weight === 1 && (unit === "samples" || unit === "events");
  return `${formatAmount(weight, unit)} ${isOne ? unit.slice(0, -1) : unit}`;
}

/**
 * Never rounds a part to nothing or to everything.
 * @param {number} part @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = part && (100 * part) / whole;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  if (percent >= 99.95 && part < whole) return ">99.9%";
  return `${percent.toFixed(1)}%`;
}

/** @param {Frame} frame */
export function formatSource({ file, line }) {
  return file && line ? `${file}:${line}` : file;
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
