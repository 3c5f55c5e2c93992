// tau2-retail through the whole local service: trials a second on the gold calls, and the isolate's heap with many
// trials under way.   node bench/tau2.mjs CHECKOUT [--trials 20] [--concurrent 1000]
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { WebSocket } from "ws";
import { serveChat } from "./support/chat.mjs";
import { MACHINE, startService, timed } from "./support/processes.mjs";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { trials: { type: "string", default: "20" }, concurrent: { type: "string", default: "1000" } },
});
if (positionals.length !== 1) throw new Error("Name a checkout of tau2-bench.");
const checkout = resolve(positionals[0]);
const concurrent = Number(flags.concurrent);
const tasks = JSON.parse(readFileSync(join(checkout, "data/tau2/domains/retail/tasks.json"), "utf8"));

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A model that makes its task's gold calls, one a turn, and then keeps the trial waiting at its largest. */
function serveGold(onWaiting) {
  const words = (text) => text.replace(/\s+/g, " ").trim();
  const marks = tasks.map(({ user_scenario }) => Object.values(user_scenario.instructions).filter(Boolean).map(words));
  return serveChat((said, turn) => {
    const goal = words(said);
    const task = tasks[marks.findIndex((texts) => texts.every((text) => goal.includes(text)))];
    const action = task.evaluation_criteria.actions[turn];
    return action ? [{ tool: action.name, arguments: action.arguments }] : new Promise(onWaiting);
  });
}

/** What the Worker's isolate holds after a collection, in MB. */
async function heapOf(port) {
  const targets = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
  const socket = new WebSocket(targets.find(({ id }) => id.endsWith("seatrial")).webSocketDebuggerUrl);
  await once(socket, "open");
  const ask = (id, method) =>
    new Promise((answer) => {
      socket.on("message", (text) => JSON.parse(text).id === id && answer(JSON.parse(text).result));
      socket.send(JSON.stringify({ id, method }));
    });
  // Taking a snapshot is the one way in which workerd lets a client force a collection.
  await ask(1, "HeapProfiler.takeHeapSnapshot");
  const { usedSize, backingStorageSize = 0 } = await ask(2, "Runtime.getHeapUsage");
  socket.close();
  return ((usedSize + backingStorageSize) / 2 ** 20).toFixed(1);
}

let waiting = 0;
let onFull;
const full = new Promise((done) => {
  onFull = done;
});
const model = await serveGold(() => ++waiting === concurrent && onFull());
const inspectorPort = await freePort();
const { client, cli, stop } = await startService({
  ...model.variables,
  SEATRIAL_INSPECTOR_PORT: String(inspectorPort),
});
await cli("import", "tau2", checkout);
console.log(MACHINE);

// The clock runs from the submission, with the benchmark not yet loaded, until every row is stored.
const gold = { benchmark: "tau2-retail", agents: ["scripted/naive"], trials: Number(flags.trials) };
const [{ id, trials }, seconds] = await timed(async () => client.wait((await client.submit(gold)).id));
const [{ success }] = (await client.metrics(id)).cells;
console.log(
  `gold calls: ${trials.planned} trials in ${seconds.toFixed(1)} s, ${(trials.planned / seconds).toFixed(0)} a second; ` +
    `success ${success.value} on the ${trials.scored} that need no judge`,
);

console.log(`heap with no trial under way: ${await heapOf(inspectorPort)} MB`);
await client.submit({
  benchmark: "tau2-retail",
  agents: ["mock/gold"],
  trials: Math.ceil((2 * concurrent) / tasks.length),
  limits: { concurrency: concurrent },
});
await full;
console.log(`heap with ${waiting} trials past their gold calls, in one isolate: ${await heapOf(inspectorPort)} MB`);
await stop();
model.stop();
