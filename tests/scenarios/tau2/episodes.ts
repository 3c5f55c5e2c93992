import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export function readLines(path) {
  const bytes = readFileSync(path);
  const text = (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  return text.trim().split("\n").map(JSON.parse);
}

/** Plays fixed calls on a benchmark's own tools, and checks what they leave. */
export async function play(benchmark, { scenario, calls, messages = [], termination = "stopped", answers = [] }) {
  const session = await benchmark.open(scenario);
  const results = [];
  for (const { tool, arguments: args } of calls) {
    const unknown = { text: benchmark.manifest.rules.unknown_tool.replace("{name}", tool), error: true, patches: [] };
    const known = session.tools.some(({ name }) => name === tool);
    results.push(known ? await session.call({ tool, arguments: args, now: "", mode: "commit" }) : unknown);
  }
  const { stages } = await benchmark.check(scenario, {
    // As they come back from storage.
    patches: JSON.parse(JSON.stringify(results.flatMap(({ patches }) => patches))),
    messages: messages.map((text, order) => ({ from: "agent", text, order })),
    termination,
    answers,
    snapshots: null,
    files: {},
    ledger: [],
    calls: [],
    report: null,
  });
  const { checks } = stages[0];
  const success = checks.some(({ passed }) => passed === null) ? null : checks.every(({ passed }) => passed);
  return { results, checks, success };
}

/** What a recording can be held to: the wording of Python's own errors is not part of it. */
export function comparable({ results, db_match, success }, expected) {
  const exact = (at) => [null, "ValueError"].includes(expected.results[at].error_type);
  return {
    results: results.map(({ text, error }, at) => (exact(at) ? { text, error } : { error })),
    db_match,
    success,
  };
}
