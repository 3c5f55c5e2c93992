// How soon the dashboard can be used on a large job and a long trial, how smoothly they scroll, and what a first load weighs.
// Usage, after `npm run build` and with Chromium installed: node bench/dashboard.mjs [TRIALS] [EVENTS]
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launchBrowser } from "../scripts/chromium.mjs";
import { serveChat } from "./support/chat.mjs";
import { inRepository, startService } from "./support/processes.mjs";

const [trialsLeast, eventsLeast] = [Number(process.argv[2] ?? 50_000), Number(process.argv[3] ?? 10_000)];
const RUNS = 3;
const TURNS = 20;

/** A model that asks for many calls in each turn, and then finishes. */
const model = await serveChat((_, turn) => {
  if (turn === TURNS) return [{ tool: "finish", arguments: { status: "done" } }];
  return Array.from({ length: Math.ceil((0.85 * eventsLeast) / TURNS) }, (_, at) =>
    at % 3 === 0
      ? { tool: "create_contact", arguments: { name: `Guest ${turn}-${at}`, email: `g${turn}.${at}@example.com` } }
      : { tool: "search_contacts", arguments: { query: `nobody ${at}` } },
  );
});

/** The 95th percentile and the longest of the frames, in ms, while the page scrolls 100 pixels a frame. */
async function scroll() {
  const gaps = [];
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0, step = 100; frame < 240; frame++) {
    const before = scrollY;
    scrollBy(0, step);
    if (scrollY === before) step = -step;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  gaps.sort((a, b) => a - b);
  return [gaps[Math.floor(0.95 * gaps.length)], gaps.at(-1)];
}

/** Opens a view in a new profile, with nothing cached. It is usable once `ready` is there and has been painted. */
async function measure(browser, url, ready) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
  const assets = new Set();
  page.on("request", (request) => assets.add(new URL(request.url()).pathname));
  await page.goto(url, { waitUntil: "commit" });
  await page.waitForFunction((selector) => document.querySelector(selector), ready);
  const usableMs = await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
  );
  const frames = await page.evaluate(scroll);
  await page.close();
  const files = [...assets]
    .filter((path) => !path.startsWith("/v1/"))
    .map((path) => inRepository(`dist/dashboard${path === "/" ? "/index.html" : path}`));
  return { usableMs, frames, bytes: files.reduce((total, file) => total + gzipSync(readFileSync(file)).length, 0) };
}

// With no key set, the pages need no sign-in.
const { url, client, stop } = await startService({ ...model.variables, SEATRIAL_API_KEY: "" });
const run = async (job) => client.wait((await client.submit({ benchmark: "assistant", ...job })).id);
const sweep = { agents: ["scripted/careful", "scripted/naive"], faults: { intensities: [0, 0.1, 0.3, 0.5] } };
const each = (await client.preview({ benchmark: "assistant", ...sweep })).trials.planned;
const large = await run({ ...sweep, trials: Math.ceil(trialsLeast / each) });
const long = await run({
  agents: ["mock/busy"],
  scenarios: ["booking/reserve-1"],
  faults: { intensities: [0.1], kinds: ["lost_ack", "stale"] },
});
const { events } = await client.trial(`${long.id}-0`);
console.log(
  `A job of ${large.trials.scored} trials, and a trial of ${events.length} events. The worst of ${RUNS} loads:`,
);

const browser = await launchBrowser();
for (const [name, route, ready] of [
  ["results", `jobs/${large.id}/results`, ".plot a"],
  ["matrix", `jobs/${large.id}/progress`, ".matrix canvas"],
  ["trial list", `jobs/${large.id}/trials?duplicated=true`, ".result"],
  ["long trial", `trials/${long.id}-0`, ".lane a"],
  ["jobs", "", ".job"],
]) {
  const loads = [];
  for (let load = 0; load < RUNS; load++) loads.push(await measure(browser, `${url}/#/${route}`, ready));
  const worst = (read) => Math.round(Math.max(...loads.map(read)));
  console.log(
    `${name.padEnd(11)} usable in ${worst(({ usableMs }) => usableMs)} ms; frames while scrolling: 95% within ${worst(({ frames }) => frames[0])} ms, longest ${worst(({ frames }) => frames[1])} ms; assets ${worst(({ bytes }) => bytes / 1000)} kB gzipped`,
  );
}
await browser.close();
await stop();
model.stop();
