// Zoom and search for the static SVG, which is a complete picture without this script.
(() => {
  "use strict";

  const LEFT = 10;
  const WIDTH = 1180;
  const CHARACTER_WIDTH = 7.2;
  const PADDING = 3;
  const MATCH_FILL = "#d98cf5";

  /**
   * @typedef {object} Frame
   * @property {SVGGElement} group
   * @property {string} title
   * @property {string} name
   * @property {number} start
   * @property {number} weight
   * @property {number} depth
   */

  /** @type {Frame[] | undefined} */
  let cachedFrames;
  let pattern = "";
  let searchResult = "";

  /** @param {SVGGElement} group @returns {Frame} */
  function readFrame(group) {
    const title = group.querySelector("title")?.textContent ?? "";
    const nameEnd = title.lastIndexOf(" (");
    const name = nameEnd < 0 ? title : title.slice(0, nameEnd);
    const { x, w, d } = group.dataset;
    return { group, title, name, start: Number(x), weight: Number(w), depth: Number(d) };
  }

  // Read on first use, so that opening the picture costs nothing extra.
  function allFrames() {
    const groups = /** @type {NodeListOf<SVGGElement>} */ (
      document.querySelectorAll("#frames > g")
    );
    return (cachedFrames ??= Array.from(groups, readFrame));
  }

  /** @param {string} text */
  function showStatus(text) {
    document.getElementById("status")?.replaceChildren(text);
  }

  /** @param {string} name @param {number} width */
  function fitLabel(name, width) {
    const room = Math.floor((width - 2 * PADDING) / CHARACTER_WIDTH);
    const characters = Array.from(name);
    if (characters.length <= room) return name;
    return room < 3 ? "" : characters.slice(0, room - 1).join("") + "\u2026";
  }

  /** @param {Frame} target */
  function zoomTo(target) {
    const scale = WIDTH / target.weight;
    for (const { group, name, start, weight, depth } of allFrames()) {
      const from = Math.max(start - target.start, 0);
      const to = Math.min(start + weight - target.start, target.weight);
      group.style.display = to > from ? "" : "none";
      if (to <= from) continue;
      const x = LEFT + from * scale;
      const width = (to - from) * scale;
      group.style.opacity = depth < target.depth ? "0.5" : "";
      group.querySelector("rect")?.setAttribute("x", x.toFixed(2));
      group.querySelector("rect")?.setAttribute("width", width.toFixed(2));
      group.querySelector("text")?.setAttribute("x", (x + PADDING).toFixed(2));
      group.querySelector("text")?.replaceChildren(fitLabel(name, width));
    }
    const visibility = target.depth > 0 ? "visible" : "hidden";
    document.getElementById("reset")?.setAttribute("visibility", visibility);
  }

  function resetZoom() {
    const [root] = allFrames();
    if (root) zoomTo(root);
  }

  /** Returns the matched share. @param {RegExp | null} regex */
  function highlight(regex) {
    let matched = 0;
    let countedUntil = 0;
    for (const { group, name, start, weight, depth } of allFrames()) {
      const matches = depth > 0 && regex?.test(name);
      group.querySelector("rect")?.style.setProperty("fill", matches ? MATCH_FILL : "");
      // In preorder, a match inside a counted match starts before that one ends.
      if (matches && start >= countedUntil) {
        matched += weight;
        countedUntil = start + weight;
      }
    }
    return matched && matched / allFrames()[0].weight;
  }

  function search() {
    pattern = prompt("Search by regular expression (empty to clear)", pattern) ?? pattern;
    try {
      const regex = pattern ? new RegExp(pattern, /[A-Z]/.test(pattern) ? "" : "i") : null;
      const share = highlight(regex);
      searchResult = regex ? `${(100 * share).toFixed(1)}% matched` : "";
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      highlight(null);
      searchResult = "Not a regular expression";
    }
    showStatus(searchResult);
  }

  /** @param {Event} event */
  function frameUnder({ target }) {
    const group = target instanceof Element && target.closest("#frames > g");
    return group instanceof SVGGElement ? readFrame(group) : null;
  }

  addEventListener("click", (event) => {
    const frame = frameUnder(event);
    const control = event.target instanceof Element ? event.target.id : "";
    if (frame) zoomTo(frame);
    else if (control === "reset") resetZoom();
    else if (control === "search") search();
  });
  addEventListener("mouseover", (event) => showStatus(frameUnder(event)?.title ?? searchResult));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") resetZoom();
    if (event.key !== "/") return;
    event.preventDefault();
    search();
  });
})();
