import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { FOLDED } from "./inputs.js";
import { currentView, rows, status } from "./probes.js";

const folded = { input: FOLDED };

pageTest("the table counts recursion once, sorts and filters", folded, async (page) => {
  await page.click("[data-view=table]");
  const bySelf = ["alloc 40 40", "eval 30 60", "lex 15 15", "write 10 10", "parse 5 30"];
  assert.deepEqual(await rows(page, "#functions"), [...bySelf, "main 0 100"]);
  const names = () => page.locator("#functions .name").allTextContents();
  await page.click("[data-sort=total]");
  assert.deepEqual(await names(), ["main", "eval", "alloc", "parse", "lex", "write"]);
  await page.click("[data-sort=name]");
  assert.deepEqual(await names(), ["alloc", "eval", "lex", "main", "parse", "write"]);
  await page.click("[data-sort=name]");
  await page.fill("#search", "l");
  assert.deepEqual(await names(), ["lex", "eval", "alloc"]);
  await page.fill("#search", "absent");
  assert.equal(await page.textContent("#notice"), "No function matches.");
});

pageTest("callers and callees lead to each other and to the graph", folded, async (page) => {
  await page.click("[data-view=table]");
  await page.click("#functions >> text=eval");
  assert.deepEqual(await rows(page, "#callers"), ["main 60", "eval 50"]);
  assert.deepEqual(await rows(page, "#callees"), ["eval 50", "alloc 30"]);
  await page.click("#callees >> text=alloc");
  assert.deepEqual(await rows(page, "#callers"), ["eval 30", "parse 10"]);
  assert.deepEqual(await rows(page, "#callees"), []);
  await page.click("#show-in-graph");
  assert.equal(await currentView(page), "Flame");
  assert.equal(await page.textContent("#matched"), "40.0% matched");
});

const mixed = { input: "[truncated];f 1\nmain;f_[i] 2\nmain;f_[r];f_[r];f_[r];g 4\n" };

pageTest("a function is one row whatever its marks, and the marker none", mixed, async (page) => {
  await page.click("[data-view=table]");
  assert.deepEqual(await rows(page, "#functions"), ["g 4 4", "f 3 7", "main 0 6"]);
  await page.click("#functions tr:nth-child(2)");
  assert.deepEqual(await rows(page, "#callers"), ["main 6", "f 4"]);
});

const long = { input: Array.from({ length: 300 }, (_, i) => `f${i + 1} ${i + 1}\n`).join("") };

pageTest("scrolling a long table reaches its last row", long, async (page) => {
  await page.click("[data-view=table]");
  assert.equal(await status(page), "300 functions");
  await page.$eval("#function-list", (list) => (list.scrollTop = list.scrollHeight));
  assert.equal(await page.textContent("#functions tr:nth-child(300) .name"), "f1");
});
