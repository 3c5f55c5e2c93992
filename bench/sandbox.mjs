// Trials a second of `assistant`, built in and then pushed as a bundle, with a loopback model that plays the solutions.
//   node bench/sandbox.mjs [--trials 10] [--concurrency 200] [--delay-ms 500]
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { Client } from "../dist/library/client.js";
import { writeBuiltIn } from "./built-in-folder.mjs";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const number = (fallback) => ({ type: "string", default: String(fallback) });
const { values } = parseArgs({ options: { trials: number(10), concurrency: number(200), "delay-ms": number(500) } });
const [trials, concurrency, delayMs] = [values.trials, values.concurrency, values["delay-ms"]].map(Number);

/** By a request, the scenario that it stands for and the calls that solve it. */
const plans = new Map();
const model = createServer(async (request, response) => {
  const { messages } = await json(request);
  const turn = messages.filter(({ role }) => role === "tool").length;
  const { tool, arguments: args } = plans.get(messages.find(({ role }) => role === "user").content).calls[turn];
  const call = { id: `call_${turn}`, type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
  const choice = { index: 0, message: { role: "assistant", tool_calls: [call] }, finish_reason: "tool_calls" };
  await sleep(delayMs);
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ model: "plan", choices: [choice], usage: { prompt_tokens: 1, completion_tokens: 1 } }));
});
await once(model.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");

const cwd = mkdtempSync(join(tmpdir(), "seatrial-bench-"));
const env = {
  PATH: process.env.PATH,
  HOME: cwd,
  SEATRIAL_API_KEY: "bench-admin-key",
  PLAN_API_KEY: "dummy",
  PLAN_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
};
const serve = spawn(process.execPath, [MAIN, "serve", "--port", "0"], {
  cwd,
  env,
  stdio: ["ignore", "pipe", "ignore"],
});

try {
  const [, server] = /listening on (\S+)/.exec(await once(serve.stdout, "data"));
  const client = new Client({ server, apiKey: env.SEATRIAL_API_KEY });
  const run = async (job) => client.wait((await client.submit({ ...job, limits: { concurrency } })).id);

  const { id } = await run({ benchmark: "assistant", agents: ["scripted/naive"] });
  for await (const { events, row } of client.records(id)) {
    const finish = { tool: "finish", arguments: events.find(({ type }) => type === "ended").report };
    const calls = [...events.filter(({ type }) => type === "call"), finish];
    plans.set(events.find(({ from }) => from === "user").text, { scenario: row.scenario, calls });
  }
  // The model knows a scenario by its request, so of those that share one, only one is run.
  const played = { agents: ["plan/m"], scenarios: [...plans.values()].map(({ scenario }) => scenario) };
  const folder = await writeBuiltIn("assistant", join(cwd, "pushed"));
  await promisify(execFile)(process.execPath, [MAIN, "push", folder, "--server", server], { cwd, env });

  console.log(`${cpus().length} × ${cpus()[0].model}; a model that answers in ${delayMs} ms; ${concurrency} at once`);
  const rates = [];
  for (const benchmark of ["assistant", "assistant-pushed"]) {
    await run({ benchmark, ...played });
    const started = performance.now();
    const job = await run({ benchmark, ...played, trials });
    const seconds = (performance.now() - started) / 1000;
    let solved = 0;
    for await (const { safe_success } of client.results(job.id)) solved += Number(safe_success);
    if (solved !== job.trials.planned) throw new Error(`${benchmark}: ${solved} of ${job.trials.planned} succeeded.`);
    rates.push(solved / seconds);
    console.log(`${benchmark}: ${solved} trials in ${seconds.toFixed(1)} s, ${rates.at(-1).toFixed(1)} a second`);
  }
  console.log(`pushed ÷ built in: ${(rates[1] / rates[0]).toFixed(2)}`);
} finally {
  if (serve.kill()) await once(serve, "close");
  model.close();
  rmSync(cwd, { recursive: true, force: true });
}
