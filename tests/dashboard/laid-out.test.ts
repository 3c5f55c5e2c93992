import fc from "fast-check";
import { expect, it } from "vitest";
import { laidOut } from "../../src/dashboard/parts/laid-out.ts";

it("lays out a tool's JSON however it was spaced, and keeps its numbers and its order", () => {
  expect(laidOut('{"20": 1.0, "10": ["a, {b}", [ ]]}')).toBe(
    '{\n  "20": 1.0,\n  "10": [\n    "a, {b}",\n    [ ]\n  ]\n}',
  );
  const asJavaScript = fc.property(fc.array(fc.jsonValue()), (value) => {
    expect(laidOut(JSON.stringify(value, null, "\t"))).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(asJavaScript, { seed: 9, numRuns: 200 });
});

it.each(["{not: json}", "a, b", `${"[".repeat(100)}${"]".repeat(100)}`])("leaves %s as it is", (text) => {
  expect(laidOut(text)).toBe(text);
});
