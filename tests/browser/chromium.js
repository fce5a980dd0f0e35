// Finds and starts the Chromium on PATH.

import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome"];

export const chromiumPath = (process.env.PATH ?? "")
  .split(path.delimiter)
  .flatMap((directory) => PROGRAM_NAMES.map((name) => path.join(directory, name)))
  .find((candidate) => existsSync(candidate));

export function launchChromium() {
  return chromium.launch({
    executablePath: chromiumPath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}
