// tau2-retail through the whole local service: trials a second on the gold calls, and the isolate's heap with many
// trials under way.   node bench/tau2.mjs CHECKOUT [--trials 20] [--concurrent 1000]
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { WebSocket } from "ws";
import { Client } from "../dist/library/client.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { trials: { type: "string", default: "20" }, concurrent: { type: "string", default: "1000" } },
});
if (positionals.length !== 1) throw new Error("Name a checkout of tau2-bench.");
const checkout = resolve(positionals[0]);
const concurrent = Number(flags.concurrent);
const tasks = JSON.parse(readFileSync(join(checkout, "data/tau2/domains/retail/tasks.json"), "utf8"));

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** A model that makes its task's gold calls, one a turn, and then keeps the trial waiting at its largest. */
function goldModel(onWaiting) {
  const words = (text) => text.replace(/\s+/g, " ").trim();
  const marks = tasks.map(({ user_scenario }) => Object.values(user_scenario.instructions).filter(Boolean).map(words));
  return createServer(async (request, response) => {
    const { messages } = await json(request);
    const goal = words(messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join(" "));
    const task = tasks[marks.findIndex((texts) => texts.every((text) => goal.includes(text)))];
    const turn = messages.filter(({ role }) => role === "tool").length;
    const action = task.evaluation_criteria.actions[turn];
    if (!action) return onWaiting(response);
    const call = { name: action.name, arguments: JSON.stringify(action.arguments) };
    reply(response, { tool_calls: [{ id: `call_${turn}`, type: "function", function: call }] }, "tool_calls");
  });
}

function reply(response, message, finish_reason) {
  const choice = { index: 0, message: { role: "assistant", content: null, ...message }, finish_reason };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ model: "gold", choices: [choice], usage: { prompt_tokens: 1, completion_tokens: 1 } }));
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

const waiting = [];
let onFull;
const full = new Promise((done) => {
  onFull = done;
});
const model = goldModel((response) => waiting.push(response) === concurrent && onFull());
const spare = createServer();
const inspectorPort = await listen(spare);
spare.close();

const folder = mkdtempSync(join(tmpdir(), "seatrial-bench-"));
const env = {
  PATH: process.env.PATH,
  HOME: folder,
  SEATRIAL_API_KEY: "bench",
  SEATRIAL_INSPECTOR_PORT: String(inspectorPort),
  MOCK_API_KEY: "none",
  MOCK_BASE_URL: `http://127.0.0.1:${await listen(model)}/v1`,
};
const serve = spawn(process.execPath, [MAIN, "serve", "--port", "0"], {
  cwd: folder,
  env,
  stdio: ["ignore", "pipe", 2],
});
try {
  const [, server] = /listening on (\S+)/.exec(await once(serve.stdout, "data"));
  const client = new Client({ server, apiKey: env.SEATRIAL_API_KEY });
  await promisify(execFile)(process.execPath, [MAIN, "import", "tau2", checkout], { cwd: folder, env });
  console.log(`${cpus().length} cores (${cpus()[0].model}), Node ${process.version}`);

  // The clock runs from the submission, with the benchmark not yet loaded, until every row is stored.
  const start = performance.now();
  const submitted = await client.submit({
    benchmark: "tau2-retail",
    agents: ["scripted/naive"],
    trials: Number(flags.trials),
  });
  const { trials } = await client.wait(submitted.id);
  const seconds = (performance.now() - start) / 1000;
  const [{ success }] = (await client.metrics(submitted.id)).cells;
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
  console.log(
    `heap with ${waiting.length} trials past their gold calls, in one isolate: ${await heapOf(inspectorPort)} MB`,
  );
} finally {
  model.closeAllConnections();
  model.close();
  serve.kill();
  await once(serve, "exit");
  rmSync(folder, { recursive: true, force: true });
}
