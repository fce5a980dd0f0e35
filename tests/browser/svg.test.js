import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { FOLDED } from "./inputs.js";

const svg = { input: FOLDED, suffix: "svg" };

/** The frames that show in a row, each as its label, left edge and width. */
function row(page, depth) {
  return page.$$eval(`#frames > g[data-d="${depth}"]`, (groups) =>
    groups
      .filter((group) => getComputedStyle(group).display !== "none")
      .map((group) => {
        const { x, width } = group.querySelector("rect").getBBox();
        return [group.querySelector("text").textContent, Math.round(x), Math.round(width)];
      }),
  );
}

pageTest("a click zooms the SVG, and reset restores it", svg, async (page) => {
  await page.click('#frames > g[data-d="2"][data-w="30"]');
  assert.deepEqual(await row(page, 1), [["main", 10, 1180]]);
  assert.deepEqual(await row(page, 2), [["parse", 10, 1180]]);
  const widths = (await row(page, 3)).map(([label, , width]) => `${label} ${width}`);
  assert.deepEqual(widths, ["alloc 393", "lex 590"]);
  await page.click("#reset");
  assert.deepEqual(await row(page, 2), [
    ["eval", 10, 708],
    ["parse", 718, 354],
    ["write", 1072, 118],
  ]);
  assert.equal(await page.getAttribute("#reset", "visibility"), "hidden");
});

pageTest("searching the SVG counts each sample once", svg, async (page) => {
  for (const [pattern, result, highlighted] of [
    ["eval|alloc", "70.0% matched", 4],
    ["eval(", "Not a regular expression", 0],
    ["^lex$", "15.0% matched", 1],
    ["", "", 0],
  ]) {
    page.once("dialog", (dialog) => dialog.accept(pattern));
    await page.click("#search");
    assert.equal(await page.textContent("#status"), result);
    assert.equal(await page.locator("#frames rect[style*=fill]").count(), highlighted);
  }
});
