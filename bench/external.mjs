// External agents on the local service: what a tool call takes when nothing else runs, and many trials at once.
//   node bench/external.mjs [--calls 500] [--concurrent 200]
import { once } from "node:events";
import { parseArgs } from "node:util";
import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { claimTrial, TrialClient, work } from "../dist/library/client.js";
import { MACHINE, startService } from "./support/processes.mjs";

const { values: flags } = parseArgs({
  options: { calls: { type: "string", default: "500" }, concurrent: { type: "string", default: "200" } },
});
const [calls, concurrent] = [Number(flags.calls), Number(flags.concurrent)];
const WARM_UP_CALLS = 20;
const JOB = { benchmark: "assistant", scenarios: ["booking/reserve-1"], agents: [{ name: "bench", external: true }] };

function spread(times) {
  const at = (share) => times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))].toFixed(1);
  return `median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms`;
}

async function timed(times, call) {
  const start = performance.now();
  const answer = await call();
  times.push(performance.now() - start);
  if (answer.error || answer.isError) throw new Error(`A call failed: ${JSON.stringify(answer)}`);
}

async function overMcp({ mcp_url, token }, options) {
  const client = new McpClient({ name: "bench", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(mcp_url), { requestInit }));
  return (name, args) => client.callTool({ name, arguments: args });
}

const WAYS = {
  HTTP: (claim) => (name, args) => new TrialClient(claim).callTool(name, args),
  "MCP 2026-07-28": (claim) => overMcp(claim, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  "MCP 2025-11-25": (claim) => overMcp(claim),
};

/** The calls that solve the scenario, as a scripted agent makes them. */
async function solutionOf(client) {
  const { id } = await client.wait((await client.submit({ ...JOB, agents: ["scripted/naive"] })).id);
  return (await client.trial(`${id}-0`)).events.filter(({ type }) => type === "call");
}

async function idle(client, solution) {
  for (const [way, connect] of Object.entries(WAYS)) {
    const { id } = await client.submit(JOB);
    const call = await connect(await claimTrial(client, id));
    const times = [];
    for (let made = 0; made < WARM_UP_CALLS + calls; made++) {
      await timed(times, () => call(solution[0].tool, solution[0].arguments));
    }
    await call("finish", { status: "failed" });
    await client.wait(id);
    console.log(`A tool call over ${way}, round trip, ${calls} in a row: ${spread(times.slice(WARM_UP_CALLS))}`);
  }
}

/** No trial makes its first call until all are held. */
async function crowded(client, solution) {
  const start = performance.now();
  const { id } = await client.submit({ ...JOB, trials: concurrent, limits: { concurrency: concurrent } });
  const [gate, times] = [new EventTarget(), []];
  const allHeld = once(gate, "open");
  let held = 0;
  const attempt = async (claim) => {
    if (++held === concurrent) gate.dispatchEvent(new Event("open"));
    await allHeld;
    const call = await Object.values(WAYS)[claim.trial_id.split("-")[1] % 3](claim);
    for (const step of solution) await timed(times, () => call(step.tool, step.arguments));
    await call("finish", { status: "done" });
  };
  await work(client, id, attempt, { parallel: concurrent });
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  // A trial that had to be claimed again counts as an error too.
  let errors = held;
  for await (const row of client.results(id)) if (row.safe_success && row.termination === "finished") errors--;
  console.log(
    `${concurrent} trials at once, a third each way: ${errors} errors, ${seconds} s; a call: ${spread(times)}`,
  );
  if (errors > 0) process.exitCode = 1;
}

const { client, stop } = await startService();
console.log(MACHINE);
const solution = await solutionOf(client);
await idle(client, solution);
await crowded(client, solution);
await stop();
