import assert from "node:assert/strict";
import { pageTest } from "./harness.js";

const base = "main;grows 1000\nmain;same 1000\nmain;gone 1000\n";
const input = "main;grows 3000\nmain;same 1000\n";

/** Whether the middle of a row of the canvas, at a part of its width, is warm, cool or grey. */
function tone(page, row, part) {
  return page.evaluate(
    ([depth, x]) => {
      const canvas = document.getElementById("canvas");
      const y = canvas.height - 8 - 20 * depth - 17;
      const [red, , blue] = canvas.getContext("2d").getImageData(x * canvas.width, y, 1, 1).data;
      return ["cool", "grey", "warm"][Math.sign(red - blue) + 1];
    },
    [row, part],
  );
}

pageTest("a diff keeps vanished code, and greys noise", { base, input }, async (page) => {
  const tones = await Promise.all([0.1, 0.5, 0.95].map((part) => tone(page, 2, part)));
  assert.deepEqual(tones, ["cool", "warm", "grey"]);
  assert.equal(await tone(page, 1, 0.5), "warm");
  await page.selectOption("#colour", "self");
  assert.equal(await tone(page, 1, 0.5), "grey");
  await page.selectOption("#thread", { label: "Widths: after" });
  assert.equal(await tone(page, 2, 0.1), "warm");
  await page.selectOption("#thread", { label: "Widths: before" });
  assert.equal(await tone(page, 2, 0.3), "cool");
});

pageTest("a diff's table is ranked by change", { base, input }, async (page) => {
  await page.keyboard.press("4");
  const rows = await page.locator("#functions tr").allTextContents();
  assert.match(rows[0], /1,000 samples → 3,000 samples\+200\.0%.*grows/);
  assert.match(rows[1], /vanished.*gone/);
});
