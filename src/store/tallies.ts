import { type FaultTally, NANOS_PER_USD, type Tallies, type TrialTally } from "../metrics/tally.ts";

const TRIALS = `
  SELECT cell, scenario, profile, count(*) count, total(turns) turns, total(input_tokens) input_tokens,
    total(output_tokens) output_tokens, total(round(cost_usd * ${NANOS_PER_USD})) cost_nanos
  FROM results WHERE job = ? GROUP BY 1, 2, 3`;

// Positions 2 and 3 of a profile are its success and its safe success.
const FAULTS = `
  SELECT cell, scenario, value kind, count(*) count, total(profile ->> 2) successes, total(profile ->> 3) safe_successes
  FROM results, json_each(fault_kinds) WHERE job = ? AND outcome != 'unscored' GROUP BY 1, 2, 3`;

/** A job's rows as counts. One batch is one transaction, so both lists are of the same rows. */
export async function talliesOf(db: D1Database, job: string): Promise<Tallies> {
  const [trials, faults] = await db.batch([TRIALS, FAULTS].map((query) => db.prepare(query).bind(job)));
  return { trials: trials?.results as TrialTally[], faults: faults?.results as FaultTally[] };
}
