import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Manifest } from "../../benchmark/loaded.ts";
import { AXES } from "../../grading/axes.ts";
import { cellSchema } from "../../grading/row.ts";
import type { Job } from "../../job/job.ts";
import { plannedInput } from "../../job/metrics-input.ts";
import { jobViewSchema } from "../../job/view.ts";
import { sum } from "../../metrics/groups.ts";
import { keyOn } from "../../metrics/labels.ts";
import type { MetricsInput } from "../../metrics/tally.ts";
import type { Header } from "../../reports/summary.ts";
import { plural } from "../../reports/text.ts";
import { InvalidInput, parseInput } from "../../values/invalid.ts";
import { parseJson, quote } from "../../values/json.ts";
import { readText } from "../files/text.ts";
import { readTable } from "./table.ts";

/** The parts of a run's manifest that `plannedInput` reads. */
const manifestSchema = z.looseObject({
  format: z.literal(1, "This version of Seatrial cannot read a run of this format."),
  job: z.looseObject({
    agents: z.array(z.looseObject({ name: z.string(), model: z.string() })),
    plan: z.looseObject({
      scenarios: z.array(z.string()),
      cells: z.array(cellSchema),
      segments: z.array(z.looseObject({ cells: z.array(z.int()), trials: z.int() })),
    }),
  }),
  benchmark: z.looseObject({ scenarios: z.array(z.looseObject({ id: z.string() })), rules: z.looseObject({}) }),
});

const summarySchema = z.object({
  job: jobViewSchema
    .pick({ id: true, name: true, status: true, reason: true, detail: true, benchmark: true, seed: true })
    .extend(jobViewSchema.pick({ trials: true, settled: true, extensions: true }).shape)
    .loose(),
});

function readJson<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  const json = parseJson(readText(path, Number.POSITIVE_INFINITY));
  if (json === undefined) throw new InvalidInput(`${path} is not JSON.`);
  try {
    return parseInput(schema, json);
  } catch (error) {
    throw error instanceof InvalidInput ? new InvalidInput(`Cannot read ${path}.\n${error.message}`) : error;
  }
}

/** An exported run: the rows of results.jsonl, in the cells and scenarios that its manifest planned. */
export async function readResultsOfRun(folder: string): Promise<{ header: Header; input: MetricsInput }> {
  const pathOf = (name: string) => {
    if (!existsSync(join(folder, name))) throw new InvalidInput(`${folder} is not an exported run: it has no ${name}.`);
    return join(folder, name);
  };
  const manifest = readJson(pathOf("manifest.json"), manifestSchema) as unknown as { job: Job; benchmark: Manifest };
  const planned = plannedInput(manifest.job, manifest.benchmark);
  const { job: header } = readJson(pathOf("summary.json"), summarySchema);
  const finished = header.trials.scored + header.trials.unscored + header.trials.quarantined;
  if (finished === 0) return { header, input: { ...planned, tallies: { trials: [], faults: [] } } };

  const path = pathOf("results.jsonl");
  const found = await readTable(path, createReadStream(path));
  const unexpected = (what: string) => new InvalidInput(`${path} has ${what}, which does not fit the rest of the run.`);
  const rows = sum(found.cells, (cell) => cell.planned);
  if (header.settled && rows !== finished) throw unexpected(plural(rows, "row"));
  const ids = new Set(planned.scenarios.map(({ id }) => id));
  const stranger = found.scenarios.find(({ id }) => !ids.has(id));
  if (stranger) throw unexpected(`the scenario ${quote(stranger.id)}`);

  const keys = planned.cells.map((cell) => keyOn(AXES, cell));
  const places = found.cells.map((cell) => keys.indexOf(keyOn(AXES, cell)));
  const overfull = found.cells.find((cell, at) => cell.planned > (planned.cells[places[at] ?? -1]?.planned ?? 0));
  if (overfull) throw unexpected(`${plural(overfull.planned, "row")} in the cell ${keyOn(AXES, overfull)}`);
  for (const tally of [...found.tallies.trials, ...found.tallies.faults]) tally.cell = places[tally.cell] ?? -1;
  return { header, input: { ...planned, tallies: found.tallies } };
}
