import { ALPHA, type Estimate, estimateOf, Moments, meanEstimate } from "./estimate.ts";
import { entry, sum } from "./groups.ts";
import { chiSquareQuantile, normalQuantile } from "./quantiles.ts";
import { type CellScores, type Metric, trialsOf } from "./scores.ts";

/** `scenarios` speaks of scenarios like these. `suite` speaks of just these, so only trial noise counts. */
export const SCOPES = ["suite", "scenarios"] as const;
export type Scope = (typeof SCOPES)[number];

/** One scenario's trials on both sides, for each pair of cells in which both sides have some. */
export interface Pair {
  scenario: string;
  cells: { base: Moments; candidate: Moments }[];
}

export function pairsOf(cells: readonly [base: CellScores, candidate: CellScores][], metric: Metric): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const [baseCell, candidateCell] of cells) {
    const bases = new Map(baseCell.scenarios.map((scores) => [scores.scenario.id, scores]));
    for (const scores of candidateCell.scenarios) {
      const scenario = scores.scenario.id;
      const other = bases.get(scenario);
      if (!other) continue;
      const [base, candidate] = [trialsOf(other, metric), trialsOf(scores, metric)];
      if (base.n === 0 || candidate.n === 0) continue;
      entry(pairs, scenario, (): Pair => ({ scenario, cells: [] })).cells.push({ base, candidate });
    }
  }
  return [...pairs.values()];
}

export function meanOf({ cells }: Pair, side: "base" | "candidate"): number {
  return sum(cells, (cell) => cell[side].mean) / cells.length;
}

export function changeOf(pair: Pair): number {
  return meanOf(pair, "candidate") - meanOf(pair, "base");
}

export interface DifferenceOptions {
  scope: Scope;
  alpha?: number;
  /** Both sides met the same faults, so their noise may partly cancel. */
  sameFaults?: boolean;
}

/** Candidate minus base, as a mean over scenarios. With one scenario only its trials can be the sample. */
export function differenceOf(pairs: readonly Pair[], options: DifferenceOptions): Estimate | null {
  if (pairs.length === 0) return null;
  const changes = Moments.of(pairs.map(changeOf));
  if (options.scope === "scenarios" && pairs.length > 1) {
    return meanEstimate(changes, { floor: -1, alpha: options.alpha ?? ALPHA });
  }
  const reach = halfWidth(noiseOf(pairs, options.sameFaults ?? false), options.alpha ?? ALPHA);
  return estimateOf(changes.mean, changes.mean - reach, changes.mean + reach, -1);
}

/** What another run of the same suite would change. */
export interface Noise {
  variance: number;
  /** How far one trial moves the difference. */
  step: number;
}

/** The chance that the spread between scenarios, inflated for being an estimate, is still too small. */
const SPREAD_RISK = 0.05;

export function noiseOf(pairs: readonly Pair[], sameFaults: boolean): Noise {
  // A scenario's cells share their faults, so averaging over them is not counted on to lessen the noise.
  const perScenario = (amountOf: (base: Moments, candidate: Moments) => number) =>
    sum(pairs, ({ cells }) => sum(cells, ({ base, candidate }) => amountOf(base, candidate)) / cells.length);
  const count = pairs.length;
  // One trial shows no spread. The squared change stands in, and on average it is never smaller.
  const within = perScenario((base, candidate) =>
    base.n > 1 && candidate.n > 1 ? base.meanVariance + candidate.meanVariance : (candidate.mean - base.mean) ** 2,
  );
  const step = Math.sqrt(perScenario((base, candidate) => Math.min(base.n, candidate.n) ** -2) / count) / count;
  const variance = within / count ** 2;
  if (count === 1 || !(sameFaults || pairs.some(({ cells }) => cells.length > 1))) return { variance, step };

  // However trials depend on one another, the spread of the scenarios' changes holds all the noise that is left.
  const inflation = (count - 1) / chiSquareQuantile(SPREAD_RISK, count - 1);
  return { variance: Math.min(variance, Moments.of(pairs.map(changeOf)).meanVariance * inflation), step };
}

/**
 * A normal interval, widened for what a run can fail to show: a change that is expected −ln(α/2) times, 3.7 at 95%,
 * is still never seen in α/2 of runs.
 */
export function halfWidth({ variance, step }: Noise, alpha: number): number {
  return Math.hypot(normalQuantile(1 - alpha / 2) * Math.sqrt(variance), Math.log(alpha / 2) * step);
}
