import type { Brief, LoadedBenchmark } from "../benchmark/loaded.ts";
import type { Cell } from "../grading/row.ts";
import { turnsMaxOf } from "../host/conduct.ts";
import { agentOf, type Choice, isBaseline, isOutside, type Job, SCRIPTED_USER, userOf } from "../job/job.ts";
import { trialCount, trialsOfCell } from "../job/plan.ts";
import type { Preview } from "../job/view.ts";
import { estimateTrial } from "../models/estimate.ts";
import { priceOf } from "../models/prices.ts";

/** A cell's cost is estimated from this many of its scenarios, evenly spaced. */
const SAMPLE = 20;

const sumOf = (costs: (number | null)[]): number | null =>
  costs.reduce<number | null>((total, cost) => (total === null || cost === null ? null : total + cost), 0);

/** What a job would run and about what it would cost, with no call to a model. */
export async function previewOf(job: Job, benchmark: LoadedBenchmark): Promise<Preview> {
  const { scenarios } = job.plan;
  const sample = scenarios.filter((_, at) => at % Math.ceil(scenarios.length / SAMPLE) === 0);
  const cells: Preview["cells"] = [];
  for (const [index, cell] of job.plan.cells.entries()) {
    const { variant, loadout } = cell;
    const costs: (number | null)[] = [];
    for (const scenario of sample) {
      costs.push(await costOfTrial(job, cell, benchmark, await benchmark.brief({ scenario, variant, loadout })));
    }
    const [trials, sampled] = [trialsOfCell(job.plan, index) * scenarios.length, sumOf(costs)];
    cells.push({ ...cell, trials, estimated_cost_usd: sampled === null ? null : (sampled / sample.length) * trials });
  }
  return {
    benchmark: { name: job.benchmark.name, hash: job.benchmark.hash },
    scenarios: scenarios.length,
    trials: { planned: trialCount(job.plan) },
    cells,
    estimated_cost_usd: sumOf(cells.map(({ estimated_cost_usd }) => estimated_cost_usd)),
    max_cost_usd: job.spec.limits.max_cost_usd ?? null,
  };
}

async function costOfTrial(job: Job, cell: Cell, { manifest }: LoadedBenchmark, brief: Brief): Promise<number | null> {
  const harness = job.harnesses[cell.harness] ?? {};
  const [agent, user, { mode, model, price }] = [agentOf(job, cell), userOf(job, cell), job.grading.judge];
  if (isOutside(job, cell)) return null;
  const maxTurns = turnsMaxOf(job.spec, harness, manifest);
  const outline = { brief, tools: manifest.tools, harness, intensity: cell.intensity, maxTurns };
  const cost = async (role: "agent" | "user" | "judge", choice: Choice): Promise<number | null> =>
    estimateTrial(outline, role, await priceOf(choice, role === "agent" ? harness.params : undefined)).cost_usd;
  return sumOf([
    isBaseline(agent.model) ? 0 : await cost("agent", agent),
    brief.user && user.model !== SCRIPTED_USER ? await cost("user", user) : 0,
    model && (mode === "rule+llm" || brief.questions.length > 0) ? await cost("judge", { model, price }) : 0,
  ]);
}
