// Takes the pictures in docs/images/ from a fresh demo. Usage, after `npm run build`: node scripts/screenshot.mjs
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launchBrowser } from "./chromium.mjs";

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const browser = await launchBrowser();
const folder = mkdtempSync(join(tmpdir(), "seatrial-screenshot-"));
const demo = spawn(process.execPath, [inPackage("dist/cli/main.js"), "demo", "--dashboard"], { cwd: folder, env: {} });
try {
  let output = "";
  const [, trial, url] = await new Promise((resolve, reject) => {
    const read = (text) => {
      output += text;
      const match = /seatrial show (\S+).*Ctrl-C: (\S+)\n/s.exec(output);
      if (match) resolve(match);
    };
    for (const stream of [demo.stdout, demo.stderr]) stream.on("data", read);
    demo.on("exit", () => reject(new Error(`The demo ended early:\n${output}`)));
  });
  for (const [name, address, ready, colorScheme, height] of [
    ["results", url, ".plot a", "dark", 860],
    ["trial", url.replace(/#.*\?/, `#/trials/${trial}?`), ".lane a", "light", 1090],
  ]) {
    const page = await browser.newPage({ viewport: { width: 1280, height }, deviceScaleFactor: 1.5, colorScheme });
    await page.goto(address);
    await page.locator(ready).first().waitFor();
    await page.getByText("Benchmark", { exact: true }).waitFor();
    await page.screenshot({ path: inPackage(`docs/images/dashboard-${name}.png`) });
  }
} finally {
  await browser.close();
  if (demo.kill()) await once(demo, "close");
  rmSync(folder, { recursive: true, force: true });
}
