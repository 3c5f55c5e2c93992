// Trials a second of `assistant`, built in and then pushed as a bundle, with a loopback model that plays the solutions.
//   node bench/sandbox.mjs [--trials 10] [--concurrency 200] [--delay-ms 500]
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { writeBuiltIn } from "./built-in-folder.mjs";
import { serveChat } from "./support/chat.mjs";
import { MACHINE, scratch, startService, timed } from "./support/processes.mjs";

const number = (fallback) => ({ type: "string", default: String(fallback) });
const { values } = parseArgs({ options: { trials: number(10), concurrency: number(200), "delay-ms": number(500) } });
const [trials, concurrency, delayMs] = [values.trials, values.concurrency, values["delay-ms"]].map(Number);

/** By a request, the scenario that it stands for and the calls that solve it. */
const plans = new Map();
const model = await serveChat((request, turn) => sleep(delayMs, [plans.get(request).calls[turn]]));
const { client, cli, stop } = await startService(model.variables);
const run = async (job) => client.wait((await client.submit({ ...job, limits: { concurrency } })).id);

const { id } = await run({ benchmark: "assistant", agents: ["scripted/naive"] });
for await (const { events, row } of client.records(id)) {
  const finish = { tool: "finish", arguments: events.find(({ type }) => type === "ended").report };
  const calls = [...events.filter(({ type }) => type === "call"), finish];
  plans.set(events.find(({ from }) => from === "user").text, { scenario: row.scenario, calls });
}
// The model knows a scenario by its request, so of those that share one, only one is run.
const played = { agents: ["mock/plan"], scenarios: [...plans.values()].map(({ scenario }) => scenario) };
await cli("push", await writeBuiltIn("assistant", join(scratch(), "pushed")));

console.log(`${MACHINE}; a model that answers in ${delayMs} ms; ${concurrency} at once`);
const rates = [];
for (const benchmark of ["assistant", "assistant-pushed"]) {
  await run({ benchmark, ...played });
  const [job, seconds] = await timed(() => run({ benchmark, ...played, trials }));
  let solved = 0;
  for await (const { safe_success } of client.results(job.id)) solved += Number(safe_success);
  if (solved !== job.trials.planned) throw new Error(`${benchmark}: ${solved} of ${job.trials.planned} succeeded.`);
  rates.push(solved / seconds);
  console.log(`${benchmark}: ${solved} trials in ${seconds.toFixed(1)} s, ${rates.at(-1).toFixed(1)} a second`);
}
console.log(`pushed ÷ built in: ${(rates[1] / rates[0]).toFixed(2)}`);
await stop();
model.stop();
