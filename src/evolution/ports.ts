import type { ToolListing } from "../benchmark/source.ts";
import type { Row } from "../grading/row.ts";
import type { Progress } from "../job/lineage.ts";
import type { Model } from "../models/model.ts";
import type { TrialEvent } from "../trial/events.ts";
import type { Composite } from "../trial/trial.ts";

/** What a lineage is told of a trial. The grade's reasons hold the expected answer, so they are not here. */
export interface Played {
  row: Pick<Row, "trial_id" | "outcome" | "success" | "turns" | "cost_usd">;
  events: readonly TrialEvent[];
}

/** What the agent is given in a scenario, apart from the evolving library. */
export interface Environment {
  instructions: string;
  /** The tools that synthesised code can call. */
  tools: readonly ToolListing[];
  /** The names in a library that the loadout started with. */
  imported: string[];
}

/** Durable storage for one lineage. `put` resolves once the value is safe. */
interface Memo {
  get(key: string): Promise<unknown>;
  put(key: string, value: unknown): Promise<void>;
}

/** All that a lineage needs of the place where it runs. Any of these may throw `JobPause` or `Interrupted`. */
export interface Ports {
  memo: Memo;
  /** Undefined when nothing writes tools. */
  model: Model | undefined;
  /** Runs a scenario as the job's trial, which gives a result row. */
  play(scenario: string, composites: Composite[]): Promise<Played>;
  /** Runs it afresh under the same faults, and gives no row. */
  rehearse(scenario: string, composites: Composite[]): Promise<Played>;
  environment(scenario: string): Promise<Environment>;
  publish(progress: Progress): Promise<void>;
}

/** Does a step once: from then on, its key gives the stored result. */
export type Step = <Value>(key: string, run: () => Promise<Value>) => Promise<Value>;
