// Finds and starts the Chromium that is installed, for the browser tests, the benchmark and the screenshot.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));

export const browserPath = process.env.SEATRIAL_CHROMIUM ?? onPath.find((path) => existsSync(path));
export const BROWSER_REMEDY = "Install it, or name it in SEATRIAL_CHROMIUM.";

export function launchBrowser() {
  if (!browserPath) throw new Error(`No Chromium was found. ${BROWSER_REMEDY}`);
  return chromium.launch({ executablePath: browserPath, args: ["--disable-gpu", "--disable-quic"] });
}
