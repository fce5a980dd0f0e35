// Prints the milliseconds from the start of navigation to the first frame painted after load.
// It asks nothing of the file, so that an HTML page and any SVG are measured alike.

import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromiumPath, launchChromium } from "./chromium.js";

const TIMEOUT_MILLISECONDS = 600_000;

// The first callback runs before its frame is laid out and painted, the second one after.
function watchFirstDraw() {
  window.firstDraw = new Promise((resolve) => {
    const afterNextFrame = () => requestAnimationFrame(() => resolve(performance.now()));
    addEventListener("load", () => requestAnimationFrame(afterNextFrame));
  });
}

function fail(message, status) {
  console.error(`first-draw.js: ${message}`);
  process.exit(status);
}

const [file, ...surplus] = process.argv.slice(2);
if (!file || surplus.length > 0) fail("usage: node first-draw.js FILE", 2);
if (!existsSync(file)) fail(`${file} does not exist`, 1);
if (!chromiumPath) fail("chromium is not on PATH", 1);

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  // A page that broke before drawing must not pass for a fast one.
  page.on("pageerror", (error) => {
    console.error(`first-draw.js: ${file}: ${error.message}`);
    process.exitCode = 1;
  });
  // The browser's own start-up would otherwise compete with the file for the processor.
  await page.goto("data:text/html,<p>warm-up</p>");
  await page.screenshot();
  await page.addInitScript(watchFirstDraw);
  await page.goto(pathToFileURL(file).href, { timeout: TIMEOUT_MILLISECONDS });
  console.log((await page.evaluate(() => window.firstDraw)).toFixed(1));
} finally {
  await browser.close();
}
