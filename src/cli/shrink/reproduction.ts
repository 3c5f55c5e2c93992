import type { Fault } from "../../faults/schedule.ts";
import type { Row } from "../../grading/row.ts";
import { agentOf, isBaseline, type Job, SCRIPTED_USER, userOf } from "../../job/job.ts";
import { trialAt } from "../../job/plan.ts";
import type { JobRequest } from "../../job/spec.ts";
import { InvalidInput } from "../../values/invalid.ts";
import { referenceTo } from "../export/contents.ts";

/** How a trial went wrong. A smaller case has to go wrong in the same way. */
export interface Symptom {
  name: "duplicate" | "failure" | "unsupported_claim";
  text: string;
  shownBy(row: Row): boolean;
}

const SYMPTOMS: Symptom[] = [
  { name: "duplicate", text: "a duplicate effect", shownBy: ({ duplicates }) => Boolean(duplicates) },
  { name: "failure", text: "a failed task", shownBy: ({ outcome, success }) => outcome === "scored" && !success },
  { name: "unsupported_claim", text: "an unsupported claim", shownBy: (row) => Boolean(row.unsupported_claims) },
];

export function symptomOf(row: Row): Symptom {
  if (row.outcome !== "scored") throw new InvalidInput(`${row.trial_id} is ${row.outcome}: ${row.reason}`);
  const symptom = SYMPTOMS.find(({ shownBy }) => shownBy(row));
  if (!symptom) throw new InvalidInput(`${row.trial_id} is a safe success, so there is no failure to shrink.`);
  return symptom;
}

export interface Reproduction {
  /** No model has a part in the trial, so one run of it tells all. */
  deterministic: boolean;
  /** A job that runs the trial alone, under exactly these faults. */
  under(faults: Fault[], trials: number): JobRequest;
}

export function reproductionOf(job: Job, row: Row, position: number, needsJudge: boolean): Reproduction {
  const { spec, grading, plan } = job;
  const planned = trialAt(plan, position);
  const mode = plan.segments.find(({ cells }) => planned && cells.includes(planned.cellIndex))?.mode;
  if (mode === "claimed") {
    throw new InvalidInput(
      "An external agent ran this trial, so it cannot be run again from here. A job can name `faults.exact`.",
    );
  }
  if (mode === "lineage") {
    throw new InvalidInput("This trial is an episode of an evolving library, which it cannot be run without.");
  }
  const { name, model, price } = agentOf(job, row);
  const user = userOf(job, row);
  // A name stands for the benchmark's own; anything that the job defined is given again in full.
  const only = <Entry extends string | { name: string }>(entries: Entry[] | undefined, wanted: string) =>
    entries?.filter((entry) => (typeof entry === "string" ? entry : entry.name) === wanted);
  return {
    deterministic: isBaseline(model) && user.model === SCRIPTED_USER && !needsJudge,
    under: (exact, trials) => ({
      name: `shrink ${row.trial_id}`,
      benchmark: referenceTo(grading.benchmark),
      scenario_seed: spec.scenario_seed || undefined,
      scenarios: [row.scenario],
      agents: [name === model && !price ? model : { name, model, price }],
      harnesses: only(spec.harnesses, row.harness),
      loadouts: only(spec.loadouts, row.loadout),
      variants: only(spec.variants, row.variant),
      personas: spec.personas?.filter((persona) => persona === row.persona),
      user: user.model === SCRIPTED_USER ? undefined : user,
      judge: needsJudge ? { ...grading.judge, mode: "llm" } : undefined,
      evolution: spec.evolution === false ? false : undefined,
      // The seed and the trial's index decide how long a lasting fault lasts.
      seed: spec.seed,
      first_trial: row.trial,
      trials,
      faults: { exact },
      limits: spec.limits.max_turns === undefined ? undefined : { max_turns: spec.limits.max_turns },
    }),
  };
}
