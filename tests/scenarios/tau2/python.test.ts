// Every expected text here is what CPython prints.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { calculate } from "../../../scenarios/tau2/python/calculator.ts";
import { dumps } from "../../../scenarios/tau2/python/dumps.ts";
import { float, integer } from "../../../scenarios/tau2/python/models.ts";
import { floatText, nearestFloat } from "../../../scenarios/tau2/python/numbers.ts";
import { PythonError, repr } from "../../../scenarios/tau2/python/values.ts";

const seeded = { seed: 11, numRuns: 500 };

describe("the calculator", () => {
  it.each([
    ["2 + 3 * 4", "14.0"],
    ["-2**2", "-4.0"],
    ["2**-2", "0.25"],
    ["2**3**2", "512.0"],
    ["+-+-3", "3.0"],
    ["-7 // 2", "-4.0"],
    ["1 // 0.1", "9.0"],
    ["0.125", "0.12"],
    ["0.375", "0.38"],
    ["-0.625", "-0.62"],
    ["2.675", "2.67"],
    ["-0.001", "-0.0"],
    ["-0", "0.0"],
    ["0 / -5", "-0.0"],
    ["00 + 03.5 + .5 + 1.", "5.0"],
    ["10**16", "1e+16"],
    ["10**400 / 10**398", "100.0"],
    ["10**30 + 1 - 10**30", "1.0"],
    ["(-1)**(10**30 + 1)", "-1.0"],
    ["10.0**308 * 10", "inf"],
    ["393.60**17.5", "2.590980060530185e+45"],
    ["20**35.06", "4.1125543263990455e+45"],
    ["(-964.95)**17", "-5.452325534411066e+50"],
    ["0.001**-9.5", "3.1622776601683786e+28"],
    ["1.0000001**900000000", "1.2203978666452541e+39"],
    ["0.015625**.5", "0.12"],
  ])("works out %s as %s", (expression, text) => {
    expect(calculate(expression)).toBe(text);
  });

  it.each(["", "()", "03", "1 2", "2(3)", "4* *2", "1..2", "(1", "1/0", "0**-1", "(-8)**.5", "10**400", "9**9**9"])(
    "fails on %j",
    (expression) => {
      expect(() => calculate(expression)).toThrow(PythonError);
    },
  );

  it("refuses other characters, and depths and lengths past its limits", () => {
    expect(() => calculate("1e3")).toThrow("Invalid characters in expression");
    expect(calculate(`${"(".repeat(200)}1${")".repeat(200)}`)).toBe("1.0");
    expect(() => calculate(`${"(".repeat(201)}1${")".repeat(201)}`)).toThrow("too many nested parentheses");
    expect(calculate(`${"1**".repeat(1300)}1`)).toBe("1.0");
    expect(() => calculate("1+".repeat(2001))).toThrow("at most 4000 characters");
  });

  it("gives a float or a Python error for any text of its alphabet", () => {
    const text = fc.string({ unit: fc.constantFrom(..."0199+-**//(). "), maxLength: 14 });
    const answers = fc.property(text, (expression) => {
      try {
        return /^(-?\d+\.\d\d?|-?\d(\.\d+)?e\+\d+|-?inf|nan)$/.test(calculate(expression));
      } catch (error) {
        return error instanceof PythonError;
      }
    });
    fc.assert(answers, { ...seeded, numRuns: 5000 });
  });
});

describe("Python's numbers and text", () => {
  it("divides integers of any size as hardware divides those that it can hold", () => {
    const [term, factor] = [fc.maxSafeInteger(), fc.bigInt(1n, 10n ** 400n)];
    const divides = fc.property(term, term.filter(Boolean), factor, (top, bottom, common) => {
      expect(nearestFloat(BigInt(top) * common, BigInt(bottom) * common)).toBe(top / bottom);
    });
    fc.assert(divides, seeded);
  });

  it("prints a float so that it reads back, and always marks it", () => {
    expect([1, 1e15, 1e16, 0.0001, 0.00001, 1.5e-13].map(floatText)).toEqual(
      "1.0 1000000000000000.0 1e+16 0.0001 1e-05 1.5e-13".split(" "),
    );
    const readsBack = fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (value) => {
      expect(floatText(value)).toMatch(/[.e]/);
      expect(Number(floatText(value))).toBe(value);
    });
    fc.assert(readsBack, seeded);
  });

  it("prints JSON with spaces and in ASCII, and a map in its own order", () => {
    const map = new Map(Object.entries({ 1: null, 2: true }).reverse());
    expect(dumps({ a: [1, 2.5], b: 'é"\n\x7f😀', map })).toBe(
      String.raw`{"a": [1, 2.5], "b": "\u00e9\"\n\u007f\ud83d\ude00", "map": {"2": true, "1": null}}`,
    );
  });

  it("shows a value in a message as Python does", () => {
    expect(repr([null, true, "it's", { a: "'\"\n\u00a0é" }])).toBe(
      String.raw`[None, True, "it's", {'a': '\'"\n\xa0é'}]`,
    );
  });

  it("coerces numbers as pydantic does", () => {
    expect([" 12 ", "1_000", "3.00", true, "3.5", 3.5, "", null].map(integer.read)).toEqual([
      ...[12, 1000, 3, 1],
      ...Array(4).fill(undefined),
    ]);
    expect(["1e2", ".5", false, "0x1"].map(float.read)).toEqual([100, 0.5, 0, undefined]);
  });
});
