import { LIMITS } from "../limits.ts";
import { type Flaw, InvalidInput, pointerTo } from "../values/invalid.ts";
import { isObject } from "../values/json.ts";
import { unknownName } from "../values/suggest.ts";
import type { Benchmark } from "./definition.ts";
import type { Scenario } from "./scenario.ts";

/** What every provider accepts as a function's name, with room for the suffix of `renamed_tool`. */
export const TOOL_NAME = /^[a-zA-Z0-9_-]{1,60}$/;
const BENCHMARK_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** Names of the tools that the trial itself provides. */
export const RESERVED_TOOLS = ["finish", "wait", "message_user"];

/** Refuses a benchmark whose shape would make its figures meaningless. It runs no tool and no check. */
export function validateBenchmark<World>(benchmark: Benchmark<World>, scenarios: Scenario<World>[]): void {
  const flaws: Flaw[] = [];
  const flag = (path: string[], detail: string): void => {
    flaws.push({ detail, pointer: pointerTo(path) });
  };

  if (!BENCHMARK_NAME.test(benchmark.name)) flag(["name"], "Use up to 64 lower-case letters, digits, - and _.");
  const toolNames = benchmark.tools.map(({ spec }) => spec.name);
  for (const name of repeats(toolNames)) flag(["tools", name], "Two tools have this name.");
  for (const name of toolNames) {
    if (!TOOL_NAME.test(name)) flag(["tools", name], "A tool's name is up to 60 letters, digits, - and _.");
    if (RESERVED_TOOLS.includes(name)) flag(["tools", name], "The trial provides a tool of this name.");
  }
  for (const [name, { sources }] of Object.entries(benchmark.loadouts ?? {})) {
    for (const selected of sources.flatMap(({ type, select }) => (type === "code" && select) || [])) {
      if (!toolNames.includes(selected)) flag(["loadouts", name], unknownName("tool", selected, toolNames));
    }
  }

  if (scenarios.length === 0) flag(["scenarios"], "A benchmark needs at least one scenario.");
  if (scenarios.length > LIMITS.scenariosPerBenchmark) {
    flag(["scenarios"], `There are ${scenarios.length} scenarios; the limit is ${LIMITS.scenariosPerBenchmark}.`);
  }
  for (const id of repeats(scenarios.map(({ id }) => id))) flag(["scenarios", id], "Two scenarios have this id.");
  const variants = Object.keys(benchmark.variants ?? { default: {} });
  const loadouts = Object.keys(benchmark.loadouts ?? { default: {} });
  for (const scenario of scenarios) {
    for (const detail of flawsOf(scenario, variants, loadouts)) flag(["scenarios", scenario.id], detail);
  }
  if (flaws.length > 0) throw new InvalidInput(flaws);
}

function* flawsOf<World>(scenario: Scenario<World>, variants: string[], loadouts: string[]): Generator<string> {
  if (!isObject(scenario.world)) yield "The world must be an object.";
  if (scenario.request === undefined && !scenario.user) yield "A scenario needs a request or a user.";
  if (scenario.now !== undefined && Number.isNaN(Date.parse(scenario.now))) yield "`now` must be an ISO 8601 time.";
  if (!Array.isArray(scenario.solution?.steps)) yield "A scenario needs a solution, with its steps.";
  for (const name of Object.keys(scenario.variants ?? {})) {
    if (!variants.includes(name)) yield unknownName("variant", name, variants);
  }
  for (const name of Object.keys(scenario.solutions ?? {})) {
    if (!loadouts.includes(name)) yield unknownName("loadout", name, loadouts);
  }

  const { stages = [], pass_threshold: threshold = 1 } = Array.isArray(scenario.rubric)
    ? { stages: scenario.rubric }
    : (scenario.rubric ?? {});
  if (stages.length === 0) yield "A rubric needs at least one stage.";
  if (!(threshold > 0 && threshold <= 1)) yield "`pass_threshold` must be above 0 and at most 1.";
  for (const name of repeats(stages.map(({ name }) => name))) yield `Two stages are named "${name}".`;
  for (const { name, checks, weight = 1 } of stages) {
    if (!checks?.length) yield `The stage "${name}" has no check.`;
    if (!(weight > 0 && Number.isFinite(weight))) yield `The stage "${name}" needs a weight above 0.`;
  }
}

function repeats(names: string[]): Set<string> {
  const seen = new Set<string>();
  return new Set(names.filter((name) => seen.has(name) || !seen.add(name)));
}
