// The time and peak memory of `seatrial report` on a table, and on one with ten times the rows.
// Usage, after `npm run build`: node bench/report.mjs [ROWS]
import { spawnSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAIN, scratch } from "./support/processes.mjs";

const rowsMax = Number(process.argv[2] ?? 1_000_000);
const PRINT_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

const FORMATS = {
  csv: { head: "scenario,trial,success\n", line: (row) => `${row.scenario},${row.trial},${row.success}\n` },
  jsonl: { head: "", line: (row) => `${JSON.stringify(row)}\n` },
};

function writeTable(path, { head, line }, rows, trials) {
  writeFileSync(path, head);
  for (let start = 0; start < rows; start += 10_000) {
    const lines = Array.from({ length: Math.min(10_000, rows - start) }, (_, offset) => {
      const position = start + offset;
      const scenario = Math.floor(position / trials);
      // Multiples of the golden ratio spread evenly, and each scenario has its own pass rate.
      const success = (position * 0.618033988749895) % 1 < (scenario % 10) / 9;
      return line({ scenario: `orders/task-${scenario}`, trial: position % trials, success });
    });
    appendFileSync(path, lines.join(""));
  }
}

function measure(path, rows) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--import", PRINT_PEAK, MAIN, "report", path, "--json"],
    {
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    },
  );
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0 || JSON.parse(stdout).cells[0].trials.scored !== rows) throw new Error(`report failed: ${stderr}`);
  return { seconds, megabytes: (Number(stderr) * 1024) / 1e6 };
}

const folder = scratch();
for (const [format, trials] of [
  ["csv", 1_000],
  ["csv", 10],
  ["csv", 4],
  ["csv", 1],
  ["jsonl", 10],
]) {
  const path = join(folder, `results.${format}`);
  const [small, large] = [rowsMax / 10, rowsMax].map((rows) => {
    writeTable(path, FORMATS[format], rows, trials);
    return { rows, ...measure(path, rows) };
  });
  const figures = ({ rows, seconds, megabytes }) =>
    `${rows} rows in ${seconds.toFixed(1)} s and ${megabytes.toFixed(0)} MB`;
  const ratio = (large.seconds / small.seconds).toFixed(1);
  console.log(`${format}, ${trials} trials a scenario: ${figures(small)}; ${figures(large)} (${ratio} times as long)`);
}
