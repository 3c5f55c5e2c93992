import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { version } from "../../../package.json";
import type { Client } from "../../client/client.ts";
import { ApiError } from "../../client/transport.ts";
import type { TrialRecord } from "../../grading/record.ts";
import { type Row, rowSchema } from "../../grading/row.ts";
import type { BenchmarkPin } from "../../job/job.ts";
import { plannedInput } from "../../job/metrics-input.ts";
import { type PlannedTrial, parseTrialId, trialAt, trialCount } from "../../job/plan.ts";
import { LIMITS } from "../../limits.ts";
import { metricsOf } from "../../metrics/document.ts";
import { Tallier } from "../../metrics/tally.ts";
import { RUN_FILES, type RunSummary, sourceFile, transcriptFile } from "../../reports/run-folder.ts";
import { InvalidInput, parseInput } from "../../values/invalid.ts";
import { quote } from "../../values/json.ts";
import { expectSame, expectText } from "./compare.ts";
import { type Files, pinsOf, referenceTo, summaryFiles, TABLE_HEAD, tableLines, trialFiles } from "./contents.ts";
import { Difference, parsed, type RunFolder } from "./read.ts";
import { checkTrial, type Recorded, replayAll } from "./verify-trials.ts";

/** What was confirmed. */
export interface Verified {
  trials: number;
  /** Trials whose grade was worked out again, and those of them whose calls were made again. */
  regraded: number;
  replayed: number;
  calls: number;
  /** Whether the CSV, the texts and the plots were compared, which takes the release that wrote them. */
  renderings: boolean;
}

const recordSchema = z.object({
  row: z.object({}),
  events: z.array(z.object({ type: z.string() })),
  earlier_grades: z.array(z.object({})),
});
const summarySchema = z.object({ job: z.object({}), metrics: z.object({}) });

/** Whether the folder and this release hold all that a replay needs, so that no service of the user's is touched. */
export function isSelfContained(folder: RunFolder): boolean {
  return pinsOf(folder.manifest.job).every((pin) => pin.upload === null || folder.has(sourceFile(pin)));
}

/** Works a run out again from its recorded calls upwards, and throws the first `Difference`. */
export async function verifyRun(folder: RunFolder, client: Client): Promise<Verified> {
  const { job, benchmark, transcripts, product_version } = folder.manifest;
  const renderings = product_version === version;
  const lenient = !renderings;
  if (transcripts) for (const pin of pinsOf(job)) await checkBenchmark(folder, client, pin, lenient);

  const verified: Verified = { trials: 0, regraded: 0, replayed: 0, calls: 0, renderings };
  const counts = { planned: trialCount(job.plan), scored: 0, unscored: 0, quarantined: 0 };
  const tallier = new Tallier();
  const tableLine = tableLines(benchmark);
  const table = folder.lines(RUN_FILES.table);
  const expectTable = async (text: string): Promise<void> => {
    for (const expected of renderings ? text.split(/\r\n?|\n/).filter((line) => line.trim() !== "") : []) {
      const { value } = await table.next();
      expectSame(value?.text, expected, { file: `${RUN_FILES.table}:${value?.number ?? "end"}`, by: "its row" });
    }
  };

  await expectTable(TABLE_HEAD);
  for await (const page of pagesOfRows(folder)) {
    const trials = transcripts ? page.map(({ row, planned }) => recordedIn(folder, row.trial_id, planned)) : [];
    const replays = await replayAll(client, job, trials);
    for (const [at, { row, planned, place }] of page.entries()) {
      const [trial, replay] = [trials[at], replays[at]];
      if (trial && replay) {
        checkTrial(job, trial, replay, lenient);
        expectSame(row, trial.record.row, { file: place, by: transcriptFile(trial.id) });
        if (renderings) expectFiles(folder, trialFiles(trial.record, folder.manifest), "the transcript");
        verified.regraded++;
        verified.replayed += Number(replay.first.replayed);
        verified.calls += replay.first.replayed ? row.calls : 0;
      }
      await expectTable(tableLine(row));
      tallier.add(planned.cellIndex, row);
      counts[row.outcome]++;
      verified.trials++;
    }
  }
  const { value: spare } = renderings ? await table.next() : { value: undefined };
  await table.return(undefined);
  if (spare) throw new Difference(`${RUN_FILES.table}:${spare.number}`, `It has no row in ${RUN_FILES.rows}.`);

  const summary = shaped(summarySchema, folder.json(RUN_FILES.summary), RUN_FILES.summary) as RunSummary;
  const byRows = { file: RUN_FILES.summary, by: RUN_FILES.rows, lenient };
  expectSame(summary.job.trials, counts, { ...byRows, at: "job.trials" });
  expectSame(summary.metrics, metricsOf({ ...plannedInput(job, benchmark), tallies: tallier.tallies }), {
    ...byRows,
    at: "metrics",
  });
  const { name, hash } = job.grading.benchmark;
  const named = { id: job.id, benchmark: { name, hash }, seed: job.spec.seed, extensions: job.extensions.length };
  expectSame(summary.job, { ...summary.job, ...named }, { file: RUN_FILES.summary, at: "job", by: RUN_FILES.manifest });
  if (renderings) expectFiles(folder, await summaryFiles(folder.manifest, summary), RUN_FILES.summary);
  return verified;
}

/** Makes sure that the service has the very version that the job names. */
async function checkBenchmark(folder: RunFolder, client: Client, pin: BenchmarkPin, lenient: boolean): Promise<void> {
  const { job, benchmark } = folder.manifest;
  if (pin.upload !== null && isSelfContained(folder)) {
    const file = sourceFile(pin);
    const { content } = shaped(z.object({ content: z.unknown() }), folder.json(file), file) as { content: unknown };
    const { hash } = await client.upload({ kind: "bundle", content }).catch((error) => {
      throw error instanceof ApiError && error.status === 422 ? new Difference(file, error.message) : error;
    });
    expectSame(hash, pin.upload, { file, at: "Its hash", by: RUN_FILES.manifest });
  }
  const manifest = await client.benchmark(referenceTo(pin), job.spec.scenario_seed).catch((error) => {
    if (!(error instanceof ApiError) || error.status !== 404) throw error;
    const remedy =
      pin.upload === null
        ? `Verify it with Seatrial ${job.product_version}, which ran it.`
        : "The folder does not hold it. Import or push that version, or name its service with --data or --server.";
    throw new InvalidInput(`The run needs the benchmark ${referenceTo(pin)}. ${remedy}`);
  });
  const comparison = { file: RUN_FILES.manifest, by: "the benchmark", lenient };
  expectSame(pin.hash, manifest.hash, { ...comparison, at: "The benchmark's hash" });
  if (pin.hash === job.grading.benchmark.hash) expectSame(benchmark, manifest, { ...comparison, at: "benchmark" });
}

/** The rows in pages, each with the trial that the plan has at its place. */
async function* pagesOfRows(folder: RunFolder): AsyncGenerator<{ row: Row; planned: PlannedTrial; place: string }[]> {
  const { job } = folder.manifest;
  let page = [];
  let last = -1;
  for await (const { number, text } of folder.lines(RUN_FILES.rows)) {
    const place = `${RUN_FILES.rows}:${number}`;
    const row = shaped(rowSchema, parsed(text, place), place) as Row;
    const id = parseTrialId(row.trial_id);
    const planned = id?.jobId === job.id ? trialAt(job.plan, id.position) : undefined;
    if (!planned) throw new Difference(place, `The job has no trial ${quote(row.trial_id)}.`);
    if (planned.position <= last) throw new Difference(place, `${row.trial_id} is repeated, or out of order.`);
    last = planned.position;
    const { scenario, trial, cell } = planned;
    expectSame(row, { ...row, scenario, trial, ...cell }, { file: place, by: "the job's plan" });
    if (page.push({ row, planned, place }) < LIMITS.pageSize) continue;
    yield page;
    page = [];
  }
  if (page.length > 0) yield page;
}

function recordedIn(folder: RunFolder, id: string, planned: PlannedTrial): Recorded {
  const file = transcriptFile(id);
  return { id, planned, record: shaped(recordSchema, folder.json(file), file) as TrialRecord };
}

/** The value as it is, once it is known to have the shape. */
function shaped(schema: z.ZodType, value: unknown, place: string): unknown {
  try {
    parseInput(schema, value);
    return value;
  } catch (error) {
    throw error instanceof InvalidInput ? new Difference(place, error.message.split("\n")[0] ?? "") : error;
  }
}

function expectFiles(folder: RunFolder, files: Files, by: string): void {
  for (const [file, text] of Object.entries(files)) {
    if (!folder.has(file)) throw new Difference(file, "It is missing.");
    // An agent's file may hold anything, so it is read as it was written, with no guess at an encoding.
    expectText(readFileSync(join(folder.path, file), "utf8"), Buffer.from(text).toString(), { file, by });
  }
}
