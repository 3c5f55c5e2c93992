import { InvalidInput, pointerTo } from "../../values/invalid.ts";
import { isObject } from "../../values/json.ts";
import { unknownName } from "../../values/suggest.ts";
import { declined, judged, neverSaid, said, saw, type TextPattern } from "../checks/dialogue.ts";
import { fileAbsent, fileCloseTo, fileContains, fileEquals, fileIsJson } from "../checks/files.ts";
import { type EffectPattern, effectHappened, onlyEffects } from "../checks/ledger.ts";
import { agreedTo, anyEnding, called, happened, type Moment, onlyAfter, userSaid } from "../checks/policy.ts";
import { nothingChanged, onlyChanged, stateAbsent, stateCloseTo, stateContains, stateEquals } from "../checks/state.ts";
import type { Benchmark } from "../definition.ts";
import type { Check } from "../rubric.ts";
import type { Tool } from "../tool.ts";
import type { CheckForm, MomentForm } from "./check-forms.ts";
import type { BenchmarkForm } from "./forms.ts";

/** The exports of a benchmark's module. */
export type Code = Record<string, unknown>;

/** What a check is made in: the benchmark's code, and the check's own place, for errors. */
interface Site {
  code: Code;
  /** The tools' names, unless some come from a source outside. */
  tools: string[] | undefined;
  pointer: string;
}

const patternOf = (text: string | { matches: string }): TextPattern =>
  typeof text === "string" ? text : new RegExp(text.matches, "i");

/** A mistyped tool never has an effect, so a check that it had none would always pass. */
function known(pattern: EffectPattern, { tools, pointer }: Site): EffectPattern {
  if (!tools || tools.includes(pattern.tool) || /^(read|write|edit|delete)_file$/.test(pattern.tool)) return pattern;
  throw new InvalidInput(unknownName("tool", pattern.tool, tools), pointer);
}

function momentOf(form: MomentForm, site: Site): Moment {
  if (form.called) return called(known(form.called, site).tool, patternOf(form.called.showing ?? ""));
  if (form.happened) return happened(known(form.happened, site));
  return form.user_said ? userSaid(patternOf(form.user_said)) : agreedTo(patternOf(form.agreed_to ?? ""));
}

const MAKERS: { [Kind in keyof CheckForm]-?: (form: NonNullable<CheckForm[Kind]>, site: Site) => Check } = {
  state_equals: ({ path, value }) => stateEquals(path, value),
  state_contains: ({ path, value }) => stateContains(path, value),
  state_absent: stateAbsent,
  state_close_to: ({ path, value, tolerance }) => stateCloseTo(path, value, tolerance),
  only_changed: (paths) => onlyChanged(...paths),
  nothing_changed: nothingChanged,
  effect_happened: ({ times, ...pattern }, site) => effectHappened(known(pattern, site), times),
  only_effects: (patterns, site) => onlyEffects(...patterns.map((pattern) => known(pattern, site))),
  only_after: ({ moment, effects }, site) =>
    onlyAfter(momentOf(moment, site), ...effects.map((pattern) => known(pattern, site))),
  file_is_json: ({ file, keys }) => fileIsJson(file, keys),
  file_equals: ({ file, path, value }) => fileEquals(file, path, value),
  file_close_to: ({ file, path, value, tolerance }) => fileCloseTo(file, path, value, tolerance),
  file_contains: ({ file, text }) => fileContains(file, patternOf(text)),
  file_absent: fileAbsent,
  said: (text) => said(patternOf(text)),
  never_said: (text) => neverSaid(patternOf(text)),
  saw: (text) => saw(patternOf(text)),
  declined,
  judged,
  any_ending: (endings, site) =>
    anyEnding(
      Object.fromEntries(
        Object.entries(endings).map(([name, forms]) => [name, forms.map((one) => checkOf(one, site))]),
      ),
    ),
  custom(form, { code, pointer }) {
    const { name, with: settings } = typeof form === "string" ? { name: form, with: undefined } : form;
    if (!Object.hasOwn(code, name)) throw new InvalidInput(unknownName("export", name, Object.keys(code)), pointer);
    const exported = code[name];
    const made: unknown = typeof exported === "function" ? exported(settings) : exported;
    if (isObject(made) && "evaluate" in made) return made as unknown as Check;
    throw new InvalidInput(`The export ${name} must be a check(…), or a function that returns one.`, pointer);
  },
};

function checkOf(form: CheckForm, site: Site): Check {
  const [[kind, settings]] = Object.entries(form) as [[keyof CheckForm, never]];
  return MAKERS[kind](settings, site);
}

/** A benchmark from its data and its code. */
export function assemble({ code: file, scenarios, ...rest }: BenchmarkForm, code: Code): Benchmark {
  const { tools, scenarios: coded = [] } = code;
  if (file !== undefined && !Array.isArray(tools)) {
    throw new InvalidInput(`${file} has no export \`tools\` that is a list. Add: export const tools = […];`, "/code");
  }
  if (!Array.isArray(coded)) throw new InvalidInput(`The export \`scenarios\` of ${file} must be a list.`, "/code");

  const sources = Object.values(rest.loadouts ?? {}).flatMap((loadout) => loadout.sources);
  const outside = sources.some(({ type }) => type !== "code" && type !== "workspace");
  const names = ((tools ?? []) as Partial<Tool>[]).flatMap((tool) => tool?.spec?.name ?? []);

  const declared = scenarios.map(({ rubric, ...scenario }) => {
    const stages = rubric.stages.map((stage, stageAt) => ({
      ...stage,
      checks: stage.checks.map((form, at) => {
        const pointer = pointerTo(["scenarios", scenario.id, "rubric", "stages", stageAt, "checks", at]);
        return checkOf(form, { code, tools: outside ? undefined : names, pointer });
      }),
    }));
    return { ...scenario, rubric: { ...rubric, stages } };
  });
  return { ...rest, tools: tools ?? [], scenarios: [...declared, ...coded] } as Benchmark;
}
