import { expect, test } from "vitest";
import { violationsIn } from "../../scripts/check-imports.mjs";

test.each([
  ["src/faults/a.ts", 'import { x } from "../trial/b.ts";', "src/faults/ may not import src/trial/"],
  ["src/trial/a.ts", 'import {\n  x,\n} from "../store/b.ts";', "may not import src/store/"],
  ["src/job/a.ts", 'export * from "node:fs";', "only the command line may use Node"],
  ["src/agents/a.ts", 'import { x } from "cloudflare:workers";', "only the service"],
  ["scenarios/a/b.ts", 'import { x } from "../../src/values/json.ts";', "src/benchmark/index.ts alone"],
  ["src/cli/a.ts", 'const x = await import("../host/b.ts");', "only over HTTP"],
  ["src/utils/a.ts", 'import { x } from "zod";', "not in the layout"],
])("%s may not hold %s", (file, source, why) => {
  expect(violationsIn(file, source)).toEqual([expect.stringContaining(why)]);
});

test("an import that points up the layout is allowed", () => {
  expect(violationsIn("src/cli/a.ts", 'import { x } from "../job/b.ts";\nimport "node:fs";')).toEqual([]);
});
