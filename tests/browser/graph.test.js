import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { FOLDED } from "./inputs.js";
import { clickBox, colourAt, currentView, fragment, hoverBox, nameAt, status } from "./probes.js";

const folded = { input: FOLDED };

pageTest("boxes lie in order of name and give their total and self", folded, async (page) => {
  assert.deepEqual(await hoverBox(page, 2, 30), {
    name: "eval",
    Total: "60.0% · 60 samples",
    Self: "10.0% · 10 samples",
  });
  assert.equal(await nameAt(page, 2, 61), "parse");
  assert.equal(await nameAt(page, 2, 91), "write");
  assert.equal(await hoverBox(page, 3, 95), null);
  assert.equal((await colourAt(page, 2, 97))[3], 255);
  assert.equal((await colourAt(page, 3, 97))[3], 0);
  assert.ok(Number(await page.getAttribute("html", "data-drawn")) > 0);
});

pageTest("a click zooms, and back, forward and reset undo and redo it", folded, async (page) => {
  await clickBox(page, 2, 70);
  assert.equal(await status(page), "30.0% · 30 samples · parse");
  assert.equal(await nameAt(page, 2, 1), "parse");
  assert.equal(await nameAt(page, 3, 49), "alloc");
  assert.equal(await nameAt(page, 3, 51), "lex");
  await page.goBack();
  assert.equal(await nameAt(page, 2, 1), "eval");
  await page.goForward();
  assert.equal(await nameAt(page, 2, 2), "parse");
  await page.click("#reset");
  assert.equal(await status(page), "100.0% · 100 samples · all");
  assert.ok(await page.isHidden("#reset"));
});

pageTest(
  "an animated zoom arrives",
  { ...folded, reducedMotion: "no-preference" },
  async (page) => {
    await clickBox(page, 2, 95);
    while ((await nameAt(page, 2, 0.1)) !== "write") {
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
    assert.equal(await nameAt(page, 2, 99.9), "write");
  },
);

pageTest("the fragment restores the view, zoom and search", folded, async (page) => {
  await page.click("text=Icicle");
  await clickBox(page, 2, 70);
  await page.fill("#search", "^le.&?");
  assert.match(await fragment(page), /^#view=icicle&zoom=\d+&search=/);
  await page.reload();
  assert.equal(await currentView(page), "Icicle");
  assert.equal(await nameAt(page, 2, 1), "parse");
  assert.equal(await page.inputValue("#search"), "^le.&?");
  assert.equal(await page.textContent("#matched"), "15.0% matched");
});

pageTest("a senseless fragment shows the whole profile", folded, async (page) => {
  const url = page.url();
  for (const nonsense of [
    "view=x&zoom=999&thread=7&sort=%&function=1e9",
    "zoom=-1",
    "zoom=1.5",
    "view=bottom-up&zoom=1-9",
    "view=bottom-up&zoom=x",
  ]) {
    await page.goto(`${url}#${nonsense}`);
    await page.reload();
    assert.equal(await status(page), "100.0% · 100 samples · all", nonsense);
  }
});

pageTest("search counts each sample once and highlights matches", folded, async (page) => {
  for (const [pattern, result] of [
    ["eval", "60.0% matched"],
    ["alloc", "40.0% matched"],
    ["eval|alloc", "70.0% matched"],
    ["Eval", "0.0% matched"],
    ["eval(", "Invalid regex"],
    ["", ""],
  ]) {
    await page.fill("#search", pattern);
    assert.equal(await page.textContent("#matched"), result, pattern);
  }
  await page.fill("#search", "eval|write");
  assert.deepEqual(await colourAt(page, 2, 50), await colourAt(page, 2, 98));
  assert.notDeepEqual(await colourAt(page, 2, 50), await colourAt(page, 2, 80));
});

pageTest("bottom-up ranks leaves and splits them by caller", folded, async (page) => {
  await page.click("text=Bottom-up");
  assert.deepEqual(await hoverBox(page, 1, 41), {
    name: "eval",
    Self: "30.0% · 30 samples",
    Total: "60.0% · 60 samples",
  });
  assert.equal(await nameAt(page, 1, 39), "alloc");
  assert.equal(await nameAt(page, 2, 29), "eval");
  const caller = await hoverBox(page, 2, 31);
  assert.deepEqual([caller.name, caller["This path"]], ["parse", "10.0% · 10 samples"]);
  await clickBox(page, 2, 31);
  await page.reload();
  assert.equal(await status(page), "10.0% · 10 samples · parse");
  assert.equal(await nameAt(page, 1, 99), "alloc");
  assert.equal(await nameAt(page, 3, 99), "main");
});

const marked = {
  input: "[truncated];lost 20\nmain;a_[k] 20\nmain;b_[i] 20\nmain;c_[j] 20\nmain;d_[r] 20\n",
};

pageTest("kinds of frame are named in the tooltip and the legend", marked, async (page) => {
  const kinds = [];
  for (const percent of [30, 50, 70, 90]) kinds.push((await hoverBox(page, 2, percent)).Kind);
  kinds.push((await hoverBox(page, 1, 10)).Kind);
  assert.deepEqual(kinds, ["kernel", "inlined", "JIT", "repaired", "cut off"]);
  assert.deepEqual(await page.locator("#legend li").allTextContents(), kinds);
});

const heavy = { input: "a 6000000000\nb 2000000000\n" };

pageTest("weights beyond 32 bits keep their value", heavy, async (page) => {
  assert.equal((await hoverBox(page, 1, 74)).Total, "75.0% · 6.00 G samples");
});

const deep = { input: `${"recurse;".repeat(99_999)}leaf 1\n` };

pageTest("a stack of 100,000 frames scrolls to its end in both trees", deep, async (page) => {
  for (const [view, last] of [
    ["Icicle", "leaf"],
    ["Bottom-up", "recurse"],
  ]) {
    await page.click(`text=${view}`);
    await page.$eval("#graph", (graph) => {
      graph.scrollTop = graph.scrollHeight;
      return new Promise((resolve) => graph.addEventListener("scroll", () => resolve()));
    });
    const { y, height } = await page.locator("#canvas").boundingBox();
    assert.ok(height < 720);
    await page.mouse.move(600, y + height - 18);
    assert.equal(await page.textContent("#tooltip strong"), last);
  }
});
