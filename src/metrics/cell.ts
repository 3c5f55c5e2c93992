import { TERMINATIONS } from "../benchmark/rubric.ts";
import {
  breakdownsOf,
  countsOf,
  type Detail,
  estimatesOf,
  failureClassesOf,
  idleSuccessOf,
  kSeriesOf,
  passSeriesOf,
} from "./breakdowns.ts";
import { isConclusive, unfinishedOf } from "./counts.ts";
import type { CellMetrics } from "./document.ts";
import { clusteredEstimate, Moments, rounded } from "./estimate.ts";
import { each, sum } from "./groups.ts";
import { extremesOf, histogramOf } from "./k-trials.ts";
import {
  type CellScores,
  countOf,
  METRICS,
  type Metric,
  modelVersionsOf,
  type ScenarioScores,
  trialsOf,
} from "./scores.ts";
import { NANOS_PER_USD, type Profile, type ScenarioInfo, type TrialTally } from "./tally.ts";

export function cellMetrics(cell: CellScores, planned: readonly ScenarioInfo[], detail: Detail): CellMetrics {
  const { scenarios } = cell;
  const estimates = estimatesOf(scenarios);
  const passes = passSeriesOf(scenarios, detail);
  const reaches = kSeriesOf(scenarios, "reach", detail.ks);
  const graded = cell.trials.scored + cell.trials.quarantined;
  const range = (metric: Metric) => (graded > 0 && !estimates[metric] ? null : unscoredRange(cell, metric));
  const rate = (read: (profile: Profile) => number | null) => {
    const trials = () => each(scenarios, (scores) => trialsOf(scores, read));
    return { trials: sum(trials(), ({ n }) => n), rate: clusteredEstimate(trials()) };
  };
  const claims = incidents(cell, "unsupported_claims");
  const unreported = countOf(scenarios, (one) => one.outcome === "scored" && one.unsupported_claims === null);
  const successes = countOf(scenarios, (profile) => profile.outcome === "scored" && profile.success === 1);
  const versions = modelVersionsOf(cell);

  return {
    ...cell.cell,
    scripted: cell.scripted,
    trials: cell.trials,
    successes,
    scenarios: {
      planned: cell.scenariosPlanned,
      graded: sum(scenarios, ({ batches }) => Number(batches.some(({ profile }) => profile.outcome !== "unscored"))),
    },
    conclusive: isConclusive(cell.trials),
    ...estimates,
    unscored_range: { success: range("success"), safe_success: range("safe_success"), reach: range("reach") },
    ...idleSuccessOf(planned),
    ...passes,
    reach_at_k: reaches.best,
    reach_hat_k: reaches.worst,
    duplicates: incidents(cell, "duplicates"),
    unsupported_claims: claims && { ...claims, unreported },
    recovery: rate((profile) => (profile.faulted ? profile.safe_success : null)),
    judge_agreement: rate((profile) => profile.judge_agrees),
    failure_classes: failureClassesOf(scenarios),
    terminations: countsOf(scenarios, TERMINATIONS, (profile) => [profile.termination]),
    model_versions: versions,
    mixed_model_versions: versions.length > 1,
    usage: usageOf(cell, successes),
    correlations: correlationsOf(cell, Number(Object.keys(passes.pass_at_k).at(-1) ?? 0)),
    ...breakdownsOf(cell, detail),
  };
}

/** The metric had every trial without a grade scored 0, and had every one scored 1. */
function unscoredRange({ trials, scenarios, scenariosPlanned }: CellScores, metric: Metric) {
  // A table plans just the rows that it has. A job plans the same number of trials for every scenario.
  const unfinished = unfinishedOf(trials) > 0;
  const count = unfinished ? scenariosPlanned : scenarios.length;
  if (count === 0) return null;
  let low = 0;
  let open = count - scenarios.length;
  for (const scores of scenarios) {
    const rows = sum(scores.batches, ({ tally }) => tally.count);
    const planned = unfinished ? Math.max(rows, trials.planned / scenariosPlanned) : rows;
    const graded = trialsOf(scores, metric);
    low += graded.sum / planned;
    open += 1 - graded.n / planned;
  }
  return { low: rounded(low / count), high: rounded((low + open) / count) };
}

function incidents({ scenarios }: CellScores, field: "duplicates" | "unsupported_claims") {
  if (countOf(scenarios, (profile) => profile.outcome !== "unscored" && profile[field] !== null) === 0) return null;
  return {
    trials: countOf(scenarios, (profile) => profile.outcome !== "unscored" && Boolean(profile[field])),
    total: sum(scenarios, (scores) => trialsOf(scores, (profile) => profile[field]).sum),
  };
}

function usageOf({ scenarios }: CellScores, successes: number): CellMetrics["usage"] {
  const total = (field: Exclude<keyof TrialTally, "scenario" | "profile">) =>
    sum(scenarios, ({ batches }) => sum(batches, ({ tally }) => tally[field]));
  const run = countOf(scenarios, (profile) => profile.termination !== null);
  const known = total("cost_nanos") / NANOS_PER_USD;
  const unpriced = countOf(scenarios, (profile) => !profile.cost_known);
  return {
    turns_per_trial: run > 0 ? rounded(total("turns") / run) : null,
    tokens: {
      input: total("input_tokens"),
      output: total("output_tokens"),
      unknown_trials: countOf(scenarios, (profile) => !profile.tokens_known),
    },
    cost_usd: {
      known,
      unknown_trials: unpriced,
      per_success: unpriced === 0 && successes > 0 ? rounded(known / successes) : null,
    },
  };
}

/** How the headline metrics move together from one scenario to the next, with pass@k and pass^k at the largest k. */
function correlationsOf({ scenarios }: CellScores, k: number): CellMetrics["correlations"] {
  const graded = scenarios.filter((scores) => trialsOf(scores, "success").n > 0);
  const column = (read: (scores: ScenarioScores) => number) => {
    const values = new Float64Array(graded.length);
    for (const [at, scores] of graded.entries()) values[at] = read(scores);
    return standardized(values);
  };
  const ofK = (which: "best" | "worst") =>
    column((scores) => extremesOf(histogramOf(scores, "success"), [k])[which][0] ?? 0);
  const columns = [
    ...METRICS.map((metric) => column((scores) => trialsOf(scores, metric).mean)),
    ...(k > 1 ? [ofK("best"), ofK("worst")] : []),
  ];
  const correlation = (a: Float64Array | null, b: Float64Array | null) =>
    a && b && Number(a.reduce((total, value, at) => total + value * (b[at] ?? 0), 0).toFixed(6)) + 0;
  return {
    metrics: [...METRICS, ...(k > 1 ? [`pass@${k}`, `pass^${k}`] : [])],
    matrix: columns.map((a) => columns.map((b) => correlation(a, b))),
  };
}

/** Centred and scaled to unit length, or null when the values are unknown or all the same. */
function standardized(values: Float64Array): Float64Array | null {
  const { mean } = Moments.of(values);
  const length = Math.sqrt(sum(values, (value) => (value - mean) ** 2));
  return length > 1e-9 ? values.map((value) => (value - mean) / length) : null;
}
