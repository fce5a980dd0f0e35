import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { FOLDED, THREADED } from "./inputs.js";
import { colourAt, nameAt } from "./probes.js";

const dark = { input: FOLDED, colorScheme: "dark" };

pageTest("the theme follows the system, and the button overrides it", dark, async (page) => {
  const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
  assert.equal(await background(), "rgb(22, 23, 27)");
  const [darkRed] = await colourAt(page, 1, 50);
  await page.click("#theme");
  assert.equal(await background(), "rgb(255, 255, 255)");
  const [lightRed] = await colourAt(page, 1, 50);
  assert.ok(lightRed > darkRed);
});

const dense = { input: THREADED, deviceScaleFactor: 2 };

pageTest("the canvas follows a narrowing window at the screen's density", dense, async (page) => {
  await page.setViewportSize({ width: 360, height: 600 });
  await page.waitForFunction(() => document.getElementById("canvas").clientWidth <= 360);
  assert.equal(await page.$eval("#canvas", (canvas) => canvas.width / canvas.clientWidth), 2);
  assert.equal(await page.$eval("body", (body) => body.scrollWidth), 360);
  assert.equal(await nameAt(page, 3, 95), "wait");
});

const empty = { input: FOLDED, options: ["--focus", "absent"] };

pageTest("a profile without samples says so in every view", empty, async (page) => {
  for (const key of ["2", "3", "4", "ArrowDown", "1"]) {
    await page.keyboard.press(key);
    assert.equal(await page.innerText("#notice"), "This profile has no samples.");
  }
});
