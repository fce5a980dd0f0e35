// Maps weights and depths to canvas pixels, and back.

export const ROW_HEIGHT = 20;
export const MARGIN = 8;

export class Viewport {
  width = 0;
  height = 0;
  /** The span of weight that fills the width. */
  from = 0;
  to = 1;
  /** How far the view has scrolled away from the root, in pixels. */
  offset = 0;
  rootAtBottom = true;

  get pixelsPerWeight() {
    return (this.width - 2 * MARGIN) / (this.to - this.from);
  }

  /** Positions out of view stick to the nearer edge. @param {number} position */
  x(position) {
    const inView = Math.min(Math.max(position, this.from), this.to);
    return MARGIN + (inView - this.from) * this.pixelsPerWeight;
  }

  /** The top of a row. @param {number} depth */
  y(depth) {
    const fromRoot = MARGIN + depth * ROW_HEIGHT - this.offset;
    return this.rootAtBottom ? this.height - fromRoot - ROW_HEIGHT : fromRoot;
  }

  /** @param {number} x */
  positionAt(x) {
    return this.from + (x - MARGIN) / this.pixelsPerWeight;
  }

  /** @param {number} y */
  depthAt(y) {
    const fromRoot = this.rootAtBottom ? this.height - y : y;
    return Math.floor((fromRoot + this.offset - MARGIN) / ROW_HEIGHT);
  }

  visibleDepths() {
    const edges = [this.depthAt(0), this.depthAt(this.height)];
    return { first: Math.min(...edges), last: Math.max(...edges) };
  }

  /**
   * Scrolls as little as brings a row into view, with room for some rows beyond it.
   * @param {number} depth @param {number} rowsBeyond
   */
  reveal(depth, rowsBeyond) {
    const far = (depth + 1 + rowsBeyond) * ROW_HEIGHT + 2 * MARGIN;
    this.offset = Math.min(Math.max(this.offset, far - this.height), depth * ROW_HEIGHT);
  }
}
