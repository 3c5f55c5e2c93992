import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { BROWSER_REMEDY, browserPath } from "../../scripts/chromium.mjs";
import { needs } from "./needs.ts";

export { launchBrowser } from "../../scripts/chromium.mjs";

export function hasBrowser() {
  return needs("Chromium", browserPath, BROWSER_REMEDY);
}

/** A page in a profile of its own. `complaints` gathers its errors, refusals by its policy, and requests to other hosts. */
export async function openPage(browser, url, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 900 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      complaints.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) complaints.push(`A request to ${request.url()}`);
  });
  await page.goto(url);
  return { page, complaints };
}

/** Waits until nothing on the page is loading, and every chart is drawn. */
export async function settled(page) {
  const frames = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const busy = page.locator(".loading, .plot:empty, main:empty");
  await page.locator("main").waitFor();
  await frames();
  while ((await busy.count()) > 0) await frames();
}

/** What axe finds serious or critical, each as its rule and where. */
export async function seriousViolations(page) {
  if (!(await page.evaluate(() => "axe" in window))) {
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  }
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
