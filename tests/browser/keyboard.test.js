import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { FOLDED } from "./inputs.js";
import { currentView, fragment, nameAt, status } from "./probes.js";

const folded = { input: FOLDED };

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

pageTest("arrows select, Enter zooms, Backspace and Escape zoom out", folded, async (page) => {
  await press(page, "ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp");
  assert.equal(await status(page), "50.0% · 50 samples · eval");
  await press(page, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft");
  assert.equal(await status(page), "10.0% · 10 samples · alloc");
  await press(page, "Enter");
  assert.equal(await nameAt(page, 3, 1), "alloc");
  await press(page, "Backspace");
  assert.equal(await status(page), "30.0% · 30 samples · parse");
  await press(page, "Escape");
  assert.equal(await fragment(page), "");
});

pageTest("keys switch views and reach callers and callees", folded, async (page) => {
  await press(page, "3");
  assert.equal(await currentView(page), "Bottom-up");
  await press(page, "2", "ArrowDown", "ArrowDown", "ArrowDown", "f");
  assert.equal(await currentView(page), "Functions");
  assert.equal(await page.textContent("#function-name"), "eval");
  await press(page, "ArrowDown");
  assert.equal(await page.textContent("#function-name"), "lex");
});

pageTest("keys typed into the search or the help are no shortcuts", folded, async (page) => {
  await page.keyboard.type("/write|3");
  assert.equal(await page.textContent("#matched"), "10.0% matched");
  await press(page, "Escape", "?", "3");
  assert.equal(await page.inputValue("#search"), "");
  assert.ok(await page.isVisible("#help"));
  await press(page, "Escape");
  assert.ok(await page.isHidden("#help"));
  assert.equal(await currentView(page), "Flame");
});

pageTest("n cycles through the matches, heaviest first", folded, async (page) => {
  await page.keyboard.type("/alloc|lex\n");
  const visited = [];
  for (let i = 0; i < 4; i++) {
    await press(page, "n");
    visited.push((await status(page)).replace(/ ·.*· /, " "));
  }
  assert.deepEqual(visited, ["30.0% alloc", "15.0% lex", "10.0% alloc", "30.0% alloc"]);
});
