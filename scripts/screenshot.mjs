// Takes the pictures in docs/images/ from a fresh demo. Usage, after `npm run build`: node scripts/screenshot.mjs
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launchBrowser } from "./chromium.mjs";

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const main = inPackage("dist/cli/main.js");

const LOST_ACK = {
  name: "lost acknowledgement",
  benchmark: "assistant",
  agents: ["scripted/naive"],
  scenarios: ["booking/reserve-1"],
  faults: { exact: [{ tool: "book_room", call_index: 0, kind: "lost_ack" }] },
};

const browser = await launchBrowser();
const folder = mkdtempSync(join(tmpdir(), "seatrial-screenshot-"));
const demo = spawn(process.execPath, [main, "demo", "--dashboard"], { cwd: folder, env: {} });
try {
  let output = "";
  const [, url] = await new Promise((resolve, reject) => {
    const read = (text) => {
      output += text;
      const match = /Ctrl-C: (\S+)\n/.exec(output);
      if (match) resolve(match);
    };
    for (const stream of [demo.stdout, demo.stderr]) stream.on("data", read);
    demo.on("exit", () => reject(new Error(`The demo ended early:\n${output}`)));
  });
  const { stdout } = spawnSync(process.execPath, [main, "run", "-", "--json"], {
    cwd: folder,
    env: {},
    input: JSON.stringify(LOST_ACK),
  });
  const trial = `${JSON.parse(stdout).job.id}-0`;
  for (const [name, address, ready, colorScheme, height] of [
    ["results", url, ".plot a", "dark", 852],
    ["trial", url.replace(/#.*\?/, `#/trials/${trial}?`), ".lane a", "light", 1130],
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
