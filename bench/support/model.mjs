// A loopback model that costs as little as it can, in a process of its own: node model.mjs
// A model's name is CALLS-DELAY_MS, or CALLS-LEAST_MS-MOST_MS. Its last call finishes; the others read and write.
import { createServer } from "node:http";

const STEPS = [
  ["search_contacts", { query: "an" }],
  ["create_contact", { name: "Ida Bench", email: "ida@bench.example" }],
  ["search_contacts", { query: "Ida Bench" }],
  ["send_email", { to: ["ida@bench.example"], subject: "Welcome", body: "Your details are saved." }],
  ["search_emails", { query: "Welcome" }],
];

function replyAt(turn, last) {
  const [name, args] = last ? ["finish", { status: "done", summary: "Done." }] : STEPS[turn % STEPS.length];
  const call = { id: `call_${turn}`, type: "function", function: { name, arguments: JSON.stringify(args) } };
  const choices = [
    { index: 0, message: { role: "assistant", content: null, tool_calls: [call] }, finish_reason: "tool_calls" },
  ];
  return JSON.stringify({
    id: "bench",
    model: "bench",
    choices,
    usage: { prompt_tokens: 2000, completion_tokens: 30 },
  });
}

/** The last request of some trial, from which the bare loop learns what to send. */
let sample = "null";

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    if (request.method === "GET") return response.end(sample);
    const body = Buffer.concat(chunks).toString("latin1");
    const [calls, leastMs, mostMs = leastMs] = /"model":"([\d-]+)"/.exec(body)[1].split("-").map(Number);
    const turn = body.split('"role":"tool"').length - 1;
    if (turn === calls - 1) sample = Buffer.concat(chunks);
    const answer = () => response.setHeader("content-type", "application/json").end(replyAt(turn, turn === calls - 1));
    if (mostMs === 0) answer();
    else setTimeout(answer, leastMs + Math.random() * (mostMs - leastMs));
  });
});
server.keepAliveTimeout = 60_000;
server.listen({ port: 0, host: "127.0.0.1", backlog: 65_535 }, () =>
  console.log(`listening on http://127.0.0.1:${server.address().port}`),
);
