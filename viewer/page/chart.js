// The interactive graph: pointer, selection, scrolling and the zoom animation. The canvas is the
// size of the view and sticks to it, inside an empty element as tall as the whole graph.

import { describeNode, hideTooltip, showTooltip } from "./details.js";
import { blankContext, byId } from "./dom.js";
import { endOf, nodeAt, rowNeighbours, trunkDepth, widestChild } from "./graph.js";
import { Painter } from "./painter.js";
import { NONE } from "./tree.js";
import { MARGIN, ROW_HEIGHT, Viewport } from "./viewport.js";

/** @import { Scene } from "./painter.js" */

const ZOOM_MILLISECONDS = 160;
const ROWS_BEYOND_ZOOM = 12;

export class Chart {
  #scroller = byId("graph");
  #canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
  #viewport = new Viewport();
  /** @type {Scene | null} */
  #scene = null;
  #rows = 0;
  #hovered = NONE;
  #selected = NONE;
  /** Where the running zoom began. @type {{from: number, to: number, time: number} | null} */
  #glide = null;
  #paintRequested = false;

  /** @param {(node: number) => void} onZoom */
  constructor(onZoom) {
    this.#canvas.addEventListener("pointermove", (event) => this.#hover(event));
    this.#canvas.addEventListener("pointerleave", () => this.#unhover());
    this.#canvas.addEventListener("click", (event) => {
      const node = this.#nodeUnder(event);
      if (node !== NONE) onZoom(node);
    });
    this.#scroller.addEventListener("scroll", () => this.#followScroll());
    new ResizeObserver(() => this.#followResize()).observe(this.#scroller);
    this.#watchDensity();
  }

  /** The node that keys act on. */
  get current() {
    const nodes = [this.#selected, this.#hovered, this.#scene?.zoom];
    return nodes.find((node) => node !== NONE) ?? NONE;
  }

  /** @param {Scene | null} scene Null hides the chart. */
  show(scene) {
    const previous = this.#scene;
    this.#scene = scene;
    this.#scroller.hidden = !scene;
    this.#hovered = NONE;
    hideTooltip();
    if (!scene) return;

    const { graph, zoom } = scene;
    const viewport = this.#viewport;
    const sameGraph = previous?.graph === graph;
    viewport.rootAtBottom = scene.rootAtBottom;
    this.#measure();
    if (!sameGraph || previous.zoom !== zoom) {
      const glides = sameGraph && !matchMedia("(prefers-reduced-motion)").matches;
      const { from, to } = viewport;
      this.#glide = glides ? { from, to, time: performance.now() } : null;
      this.#selected = NONE;
      this.#rows = graph.deepest(zoom) + 1;
      if (!sameGraph) viewport.offset = 0;
      viewport.reveal(graph.depth(zoom), ROWS_BEYOND_ZOOM);
      // A long run of start-up frames would otherwise fill the first screen.
      const trunk = sameGraph ? 0 : trunkDepth(graph, zoom);
      if (trunk > 0 && trunk < this.#rows - 1) viewport.reveal(trunk, ROWS_BEYOND_ZOOM);
    }
    byId("status").textContent = describeNode(scene, zoom);
    this.#placeScrollBar();
    this.#paint();
  }

  /** Moves the selection as the eye expects of an arrow key. @param {string} key */
  moveSelection(key) {
    const scene = this.#scene;
    if (!scene) return;
    const next = this.#selected === NONE ? scene.zoom : step(scene, this.#selected, key);
    if (next === NONE) return;
    this.#selected = next;
    this.#hovered = NONE;
    this.#viewport.reveal(scene.graph.depth(next), 1);
    this.#placeScrollBar();
    const box = this.#paint()?.rectangle(next);
    const { left, top } = this.#scroller.getBoundingClientRect();
    if (box) showTooltip(scene, next, left + box.x, top + box.y + box.height / 2);
    byId("status").textContent = describeNode(scene, next);
  }

  /** @param {MouseEvent} event */
  #nodeUnder({ offsetX, offsetY }) {
    const viewport = this.#viewport;
    const position = viewport.positionAt(offsetX);
    if (!this.#scene || position < viewport.from || position >= viewport.to) return NONE;
    return nodeAt(this.#scene.graph, viewport.depthAt(offsetY), position);
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const node = this.#nodeUnder(event);
    this.#canvas.style.cursor = node === NONE ? "" : "pointer";
    if (!this.#scene || node === NONE) return this.#unhover();
    showTooltip(this.#scene, node, event.clientX, event.clientY);
    if (node !== this.#hovered) this.#requestPaint();
    this.#hovered = node;
    this.#selected = NONE;
  }

  #unhover() {
    hideTooltip();
    if (this.#hovered !== NONE) this.#requestPaint();
    this.#hovered = NONE;
  }

  #measure() {
    this.#viewport.width = this.#scroller.clientWidth;
    this.#viewport.height = this.#scroller.clientHeight;
  }

  #followResize() {
    const { width, height } = this.#viewport;
    this.#measure();
    if (!this.#scene || (width === this.#viewport.width && height === this.#viewport.height))
      return;
    this.#placeScrollBar();
    this.#paint();
  }

  // Moving to a screen of another density changes no size, so it needs its own listener.
  #watchDensity() {
    const onChange = () => {
      this.#requestPaint();
      this.#watchDensity();
    };
    const density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    density.addEventListener("change", onChange, { once: true });
  }

  get #scrollRange() {
    return Math.max(this.#rows * ROW_HEIGHT + 2 * MARGIN - this.#viewport.height, 0);
  }

  /** Turns an offset from the root into one from the top, or back. @param {number} offset */
  #mirror(offset) {
    return this.#viewport.rootAtBottom ? this.#scrollRange - offset : offset;
  }

  #placeScrollBar() {
    const viewport = this.#viewport;
    viewport.offset = Math.min(viewport.offset, this.#scrollRange);
    byId("extent").style.height = `${this.#scrollRange + viewport.height}px`;
    this.#scroller.scrollTop = this.#mirror(viewport.offset);
  }

  #followScroll() {
    // A resize scrolls too, and its observer has yet to run.
    if (this.#scroller.clientHeight !== this.#viewport.height) return;
    const offset = this.#mirror(this.#scroller.scrollTop);
    if (Math.abs(offset - this.#viewport.offset) < 1) return;
    this.#viewport.offset = offset;
    this.#hovered = NONE;
    hideTooltip();
    this.#paint();
  }

  #requestPaint() {
    if (this.#paintRequested) return;
    this.#paintRequested = true;
    requestAnimationFrame(() => {
      this.#paintRequested = false;
      this.#paint();
    });
  }

  /** Sets the span in view, which trails the zoom while it is animated. @param {Scene} scene */
  #advanceGlide({ graph, zoom }) {
    const viewport = this.#viewport;
    viewport.from = graph.start(zoom);
    viewport.to = endOf(graph, zoom);
    if (!this.#glide) return;
    const remaining = Math.max(1 - (performance.now() - this.#glide.time) / ZOOM_MILLISECONDS, 0);
    viewport.from += (this.#glide.from - viewport.from) * remaining ** 3;
    viewport.to += (this.#glide.to - viewport.to) * remaining ** 3;
    if (remaining > 0) this.#requestPaint();
    else this.#glide = null;
  }

  #paint() {
    if (!this.#scene) return null;
    this.#advanceGlide(this.#scene);
    const context = blankContext(this.#canvas, this.#viewport.width, this.#viewport.height);
    const painter = new Painter(context, this.#viewport, this.#scene);
    painter.paintGraph();
    if (this.#hovered !== NONE) painter.outline(this.#hovered, 1);
    if (this.#selected !== NONE) painter.outline(this.#selected, 2);
    return painter;
  }
}

/** @param {Scene} scene @param {number} node @param {string} key */
function step({ graph, zoom, rootAtBottom }, node, key) {
  if (key === "ArrowLeft") return rowNeighbours(graph, node, zoom).left;
  if (key === "ArrowRight") return rowNeighbours(graph, node, zoom).right;
  const awayFromRoot = (key === "ArrowUp") === rootAtBottom;
  return awayFromRoot ? widestChild(graph, node, zoom) : graph.parent(node);
}
