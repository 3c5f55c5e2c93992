import type { Cell } from "../grading/row.ts";
import type { TrialCounts } from "./counts.ts";
import { Moments } from "./estimate.ts";
import { byCodeUnit, each, entry, groupBy, sum } from "./groups.ts";
import { axesOf } from "./labels.ts";
import {
  type FaultTally,
  type MetricsInput,
  type Profile,
  parseProfile,
  type ScenarioInfo,
  type TrialTally,
} from "./tally.ts";

export const METRICS = ["success", "safe_success", "reach"] as const;
export type Metric = (typeof METRICS)[number];

/** Trials that came out alike. */
export interface Batch {
  profile: Profile;
  tally: TrialTally;
}

/** One scenario's trials in one cell. */
export interface ScenarioScores {
  scenario: ScenarioInfo;
  batches: Batch[];
}

/** A cell's tallies, in an order that does not depend on the order of the rows. */
export interface CellScores {
  cell: Cell;
  scripted: boolean;
  trials: TrialCounts;
  /** The scenarios that have a row, by id. */
  scenarios: ScenarioScores[];
  /** How many scenarios the cell was to run. */
  scenariosPlanned: number;
  faults: FaultTally[];
}

export function scoresOf({ cells, scenarios, tallies }: MetricsInput): CellScores[] {
  const known = new Map(each(scenarios, (scenario) => [scenario.id, scenario] as const));
  const profiles = new Map<string, Profile>();
  const trialsByCell = groupBy(tallies.trials, (tally) => tally.cell);
  const faultsByCell = groupBy(tallies.faults, (tally) => tally.cell);

  return cells.map((planned, index) => {
    const own = trialsByCell.get(index) ?? [];
    own.sort((a, b) => byCodeUnit(a.scenario, b.scenario) || byCodeUnit(a.profile, b.profile));
    const found: ScenarioScores[] = [];
    const trials = { planned: planned.planned, scored: 0, unscored: 0, quarantined: 0 };
    for (const tally of own) {
      const batch = { tally, profile: entry(profiles, tally.profile, () => parseProfile(tally.profile)) };
      trials[batch.profile.outcome] += tally.count;
      const last = found.at(-1);
      const scenario = known.get(tally.scenario);
      if (!scenario) throw new Error(`A result names the scenario "${tally.scenario}", which the job does not have.`);
      if (last?.scenario === scenario) last.batches.push(batch);
      else found.push({ scenario, batches: [batch] });
    }
    // A list that has grown keeps spare room, and a copy does not.
    for (const scores of found) if (scores.batches.length > 1) scores.batches = scores.batches.slice();
    return {
      cell: axesOf(planned),
      scripted: planned.scripted ?? false,
      trials,
      scenarios: found,
      scenariosPlanned: scenarios.length,
      faults: (faultsByCell.get(index) ?? []).sort((a, b) => byCodeUnit(a.scenario, b.scenario)),
    };
  });
}

/** The values that `read` finds in a scenario's graded trials: the scored ones, and the quarantined at 0. */
export function trialsOf({ batches }: ScenarioScores, read: Metric | ((profile: Profile) => number | null)): Moments {
  const moments = new Moments();
  for (const { profile, tally } of batches) {
    if (profile.outcome === "unscored") continue;
    const value = typeof read === "string" ? profile[read] : read(profile);
    if (value !== null) moments.add(value, tally.count);
  }
  return moments;
}

/** How many of these scenarios' trials have a profile that fits. */
export function countOf(scenarios: readonly ScenarioScores[], fits: (profile: Profile) => boolean): number {
  return sum(scenarios, ({ batches }) => sum(batches, ({ profile, tally }) => (fits(profile) ? tally.count : 0)));
}

export function modelVersionsOf({ scenarios }: CellScores): string[] {
  const reported = new Set<string | null>();
  for (const { batches } of scenarios) for (const { profile } of batches) reported.add(profile.model_version);
  const versions = [...reported].flatMap((joined) => joined?.split(",") ?? []).map((version) => version.trim());
  return [...new Set(versions)].sort(byCodeUnit);
}
