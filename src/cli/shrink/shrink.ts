import type { Client } from "../../client/client.ts";
import { ApiError } from "../../client/transport.ts";
import type { Fault } from "../../faults/schedule.ts";
import type { Row } from "../../grading/row.ts";
import { parseTrialId } from "../../job/plan.ts";
import type { JobRequest } from "../../job/spec.ts";
import { plural } from "../../reports/text.ts";
import { InvalidInput } from "../../values/invalid.ts";
import { note } from "../output.ts";
import { type Reproduction, reproductionOf, type Symptom, symptomOf } from "./reproduction.ts";
import { OutOfBudget, smallestFailing } from "./search.ts";

export interface ShrinkOptions {
  maxTrials: number;
  maxCostUsd?: number;
  /** For an agent that is not deterministic: the runs of each candidate, and the fresh runs of the result. */
  repeats: number;
  confirmations: number;
}

export interface ShrinkResult {
  trial_id: string;
  symptom: Symptom["name"];
  symptom_text: string;
  original_faults: Fault[];
  faults: Fault[];
  /** The search ended by itself, and not at the budget. */
  exhausted: boolean;
  deterministic: boolean;
  /** How often the result failed when it was run afresh. */
  reproduced: { failed: number; scored: number; example: string | null };
  spent: { trials: number; cost_usd: number | null };
  job: JobRequest;
}

export async function shrink(client: Client, trialId: string, options: ShrinkOptions): Promise<ShrinkResult> {
  const row: Row = await client.trial(trialId);
  const symptom = symptomOf(row);
  const { jobId = "", position = 0 } = parseTrialId(trialId) ?? {};
  const { job, benchmark } = await client.manifest(jobId);
  const needsJudge = benchmark.scenarios.some(({ id, needs_judge }) => id === row.scenario && needs_judge);
  const reproduction = reproductionOf(job, row, position, needsJudge);
  const { deterministic } = reproduction;
  const [repeats, confirmations] = deterministic ? [1, 1] : [options.repeats, options.confirmations];
  if (options.maxTrials < confirmations) {
    throw new InvalidInput(`--max-trials must leave room for ${plural(confirmations, "run")} of the result.`);
  }

  const runner = new Runner(client, reproduction, options.maxCostUsd ?? job.spec.limits.max_cost_usd);
  const { faults, exhausted } = await smallestFailing(row.faults, async (candidate) => {
    if (runner.trials + repeats + confirmations > options.maxTrials) throw new OutOfBudget();
    const rows = await runner.run(candidate, repeats, { keep: !deterministic });
    const failed = rows.filter(symptom.shownBy);
    note(`${faultsText(candidate)}: ${failed.length} of ${rows.length} failed`);
    if (failed.length === 0 && runner.penniless) throw new OutOfBudget();
    return failed[0]?.faults;
  });

  // The runs that chose the result would overstate how often it fails.
  const fresh = await runner.run(faults, confirmations, { keep: true });
  const failed = fresh.filter(symptom.shownBy);
  return {
    trial_id: trialId,
    symptom: symptom.name,
    symptom_text: symptom.text,
    original_faults: row.faults,
    faults,
    exhausted,
    deterministic,
    reproduced: { failed: failed.length, scored: fresh.length, example: failed[0]?.trial_id ?? null },
    spent: { trials: runner.trials, cost_usd: job.priced ? runner.spentUsd : null },
    job: reproduction.under(faults, confirmations),
  };
}

export function faultsText(faults: Fault[]): string {
  return faults.map(({ kind, tool, call_index }) => `${kind} at ${tool}[${call_index}]`).join(", ") || "no faults";
}

/** Runs each candidate as a job of its own, under what is left of one cap. */
class Runner {
  trials = 0;
  spentUsd = 0;
  penniless = false;

  constructor(
    readonly client: Client,
    readonly reproduction: Reproduction,
    readonly capUsd: number | undefined,
  ) {}

  /** The scored rows. A job that cost nothing is deleted unless it is to be kept. */
  async run(faults: Fault[], trials: number, { keep }: { keep: boolean }): Promise<Row[]> {
    if (this.penniless) return [];
    const { client, capUsd } = this;
    const request = this.reproduction.under(faults, trials);
    const max_cost_usd = capUsd === undefined ? undefined : Math.max(0, capUsd - this.spentUsd);
    const job = await client.wait(
      (await client.submit({ ...request, limits: { ...request.limits, max_cost_usd } })).id,
    );
    this.trials += job.trials.scored + job.trials.unscored + job.trials.quarantined;
    this.spentUsd += Object.values(job.spend).reduce((total, usd) => total + usd, 0);
    if (job.status === "paused") await client.cancel(job.id);
    if (job.reason === "budget") this.penniless = true;
    else if (job.status !== "completed") throw new InvalidInput(`${job.id} did not complete. ${job.detail ?? ""}`);

    const rows: Row[] = [];
    for await (const row of client.results(job.id)) rows.push(row);
    const scored = rows.filter(({ outcome }) => outcome === "scored");
    // An unscored run says nothing of the faults, and must not pass for one that did not fail.
    if (scored.length === 0 && !this.penniless) throw new InvalidInput(`${job.id} scored no trial. ${rows[0]?.reason}`);
    if (keep) return scored;
    await client.delete(job.id).catch((error) => {
      if (!(error instanceof ApiError && error.status === 403)) throw error;
    });
    return scored;
  }
}
