import type { Brief, LoadedBenchmark } from "../benchmark/loaded.ts";
import { type Grade, gradeTrial } from "../grading/grade.ts";
import type { TrialEvent } from "../trial/events.ts";
import { type Staging, stageTrial } from "../trial/stage.ts";
import type { Agent } from "../trial/verbs.ts";

/** Runs and grades one trial on the spot, with nothing saved. A broken tool or check rejects. */
export async function tryAgent(
  benchmark: LoadedBenchmark,
  staging: Staging,
  agentFor: (brief: Brief) => Agent,
): Promise<{ events: TrialEvent[]; grade: Grade }> {
  const trial = await stageTrial(benchmark, staging);
  try {
    await trial.begin();
    await agentFor(trial.brief)(trial);
    await trial.stop("stopped");
  } finally {
    await trial.close();
  }
  return { events: trial.events, grade: await gradeTrial(benchmark, staging.scenario, trial.brief, trial.events) };
}
