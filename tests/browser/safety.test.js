import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { FOLDED, HOSTILE_NAME, perfScript } from "./inputs.js";
import { nameAt } from "./probes.js";

const input = perfScript([
  { thread: HOSTILE_NAME, tid: 10, frames: ["main", HOSTILE_NAME], count: 3 },
  { thread: "other", tid: 11, frames: ["main"], count: 1 },
]);

pageTest("markup in a function's or thread's name stays text", { input }, async (page) => {
  assert.equal(await nameAt(page, 1, 50), HOSTILE_NAME);
  assert.equal(await nameAt(page, 3, 50), HOSTILE_NAME);
  assert.equal(await page.textContent("#thread :nth-child(2)"), `75.0% · ${HOSTILE_NAME} (10)`);
  await page.keyboard.press("f");
  assert.equal(await page.textContent("#function-name"), HOSTILE_NAME);
  assert.equal(await page.textContent("#functions .name"), HOSTILE_NAME);
  await page.click("#callers >> text=main");
  assert.equal(await page.textContent("#callees .name"), HOSTILE_NAME);
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await page.title(), /profmill$/);
});

pageTest("markup in a name stays text in the SVG", { input, suffix: "svg" }, async (page) => {
  const frame = page.locator('#frames > g[data-d="3"]');
  await frame.click();
  assert.equal(await frame.locator("text").textContent(), HOSTILE_NAME);
  assert.equal(await page.locator("img").count(), 0);
});

pageTest("the page needs no network and forbids itself any", { input: FOLDED }, async (page) => {
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.reload();
  const url = page.url();
  await page.keyboard.type("234t?");
  assert.deepEqual(requests, [url]);
  const policy = await page.getAttribute("meta[http-equiv=Content-Security-Policy]", "content");
  assert.match(policy, /^default-src 'none';/);
  assert.doesNotMatch(policy, /unsafe|http|\*/);
});
