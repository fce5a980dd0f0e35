import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { THREADED } from "./inputs.js";
import { hoverBox, nameAt, rows, status, terms } from "./probes.js";

const threaded = { input: THREADED };

pageTest("the header and tooltip say what was measured", threaded, async (page) => {
  const facts = await terms(page, "#facts");
  assert.deepEqual([facts.Event, facts.Samples, facts.Measured], ["cpu-clock", "10", "10.0 ms"]);
  assert.ok("Whole stacks" in facts);
  const { name, Self, Module } = await hoverBox(page, 3, 50);
  assert.deepEqual([name, Self], ["hash", "70.0% · 7.00 ms · 7 samples"]);
  assert.match(Module, /app$/);
});

pageTest("the picker narrows every view to one thread", threaded, async (page) => {
  assert.deepEqual(await page.locator("#thread option").allTextContents(), [
    "All 3 threads",
    "50.0% · worker (10/11)",
    "30.0% · worker (10/12)",
    "20.0% · app (10)",
  ]);
  await page.selectOption("#thread", { index: 1 });
  await page.reload();
  assert.equal(await status(page), "100.0% · 5.00 ms · all");
  assert.equal(await nameAt(page, 1, 1), "worker");
  await page.fill("#search", "wait");
  assert.equal(await page.textContent("#matched"), "20.0% matched");
  await page.fill("#search", "");
  await page.click("text=Bottom-up");
  assert.equal((await hoverBox(page, 1, 79)).Self, "80.0% · 4.00 ms");
  await page.click("[data-view=table]");
  assert.deepEqual(await rows(page, "#functions"), [
    "hash 4.00 ms 4.00 ms",
    "wait 1.00 ms 1.00 ms",
    "run 0 ns 5.00 ms",
  ]);
});
