import { describe, expect, it } from "vitest";
import { assistant } from "../../scenarios/assistant/index.ts";
import { loadBenchmark, scenariosOf } from "../../src/benchmark/index.ts";
import { findWithin } from "../../src/values/json.ts";
import { Desk } from "./assistant-desk.ts";

const SEEDS = Array.from({ length: 25 }, (_, seed) => seed);

describe.each(SEEDS)("under scenario seed %i", (scenarioSeed) => {
  it("every solution passes, and each confirmation turns true with its write", async () => {
    const benchmark = loadBenchmark(assistant, { scenarioSeed });
    for (const { id, solution } of scenariosOf(assistant, scenarioSeed)) {
      const desk = await Desk.open(benchmark, id);
      const holds = async ({ tool, arguments: args, finds, lacks }) =>
        (findWithin(await desk.peek(tool, args), finds ?? lacks) !== undefined) === (finds !== undefined);
      for (const step of solution.steps) {
        const { access, batch } = assistant.tools.find(({ spec }) => spec.name === step.tool).spec;
        const confirmations = [desk.resolve(step.confirm) ?? []].flat();
        const items = batch ? step.arguments[batch].length : 1;
        expect(confirmations, `${id} ${step.tool}`).toHaveLength(access === "write" ? items : 0);
        for (const confirm of confirmations) expect(await holds(confirm), `${id} before ${step.tool}`).toBe(false);
        await desk.take(step);
        for (const confirm of confirmations) expect(await holds(confirm), `${id} after ${step.tool}`).toBe(true);
      }
      expect(await desk.finish(solution.ending, solution.summary), id).toEqual({ failures: [], duplicates: 0 });
    }
  });
});
