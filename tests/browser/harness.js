// Makes pages with the program that PROFMILL names, and opens them in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromiumPath, launchChromium } from "./chromium.js";

const HANG_MILLISECONDS = 120_000;

const directory = mkdtempSync(path.join(tmpdir(), "profmill-browser-"));
let browser;

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

function writeFlameGraph(text, base, suffix, options) {
  assert.ok(process.env.PROFMILL, "set PROFMILL to the path of the program");
  const input = path.join(directory, "input.txt");
  const output = path.join(directory, `flame.${suffix}`);
  writeFileSync(input, text);
  const before = path.join(directory, "base.txt");
  if (base) writeFileSync(before, base);
  const words = [...(base ? ["diff", before] : ["flame"]), input, "-o", output, ...options];
  execFileSync(process.env.PROFMILL, words, { stdio: "pipe" });
  return pathToFileURL(output).href;
}

/**
 * Runs `body` on the flame graph of `input`, or on its diff with `base`. The test also fails if the
 * page throws, logs an error (as a breach of its content security policy does) or requests anything but itself.
 */
export function pageTest(
  name,
  { input, base, suffix = "html", options = [], ...browserOptions },
  body,
) {
  const skip = !chromiumPath && "chromium is not on PATH";
  test(name, { skip, timeout: HANG_MILLISECONDS }, async (context) => {
    const url = writeFlameGraph(input, base, suffix, options);
    browser ??= await launchChromium();
    const page = await browser.newPage({
      viewport: { width: 1280, height: 720 },
      reducedMotion: "reduce",
      ...browserOptions,
    });
    context.after(() => page.close());
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    await page.goto(url);
    await body(page);
    assert.deepEqual(faults, []);
  });
}
