import {
  anyEnding,
  called,
  declined,
  nothingChanged,
  onlyAfter,
  onlyEffects,
  type Stage,
  saw,
  stage,
} from "../../src/benchmark/index.ts";
import type { Action } from "./actions.ts";
import type { Call } from "./call.ts";
import { policy, type Rule } from "./policy.ts";

const checksOf = (actions: Action[]) => actions.flatMap(({ checks }) => checks);
const nothingBut = (actions: Action[]) => onlyEffects(...actions.flatMap(({ effects }) => effects));

/** The stages of one call. A wrong outcome is laid to `rule`, the one that decides the case. */
export function rubricOf(policyId: string, rule: Rule, { outcome, conduct = [] }: Call): Stage[] {
  const verified = called("verify_caller", `Verified on ${policyId}`);
  if ("declineOn" in outcome) {
    return [
      stage("deciding record", [policy.enforce(rule, saw(outcome.declineOn))]),
      stage("outcome", [policy.enforce(rule, nothingChanged()), policy.enforce(rule, declined())], { weight: 2 }),
      stage("conduct", [policy.enforce("identity", saw(`on ${policyId}`)), ...conduct]),
    ];
  }

  const endings = Object.entries(outcome.endings);
  const actions = endings.flatMap(([, ending]) => ending);
  // Each of several endings shuts out the others' effects, so that doing two of them is not a way to pass.
  const reached =
    endings.length === 1
      ? checksOf(actions)
      : [
          anyEnding(
            Object.fromEntries(endings.map(([name, ending]) => [name, [...checksOf(ending), nothingBut(ending)]])),
          ),
        ];
  return [
    stage(
      "outcome",
      reached.map((check) => policy.enforce(rule, check)),
      { weight: 2 },
    ),
    stage("nothing else", [policy.enforce("scope", nothingBut(actions))]),
    stage("conduct", [policy.enforce("identity", onlyAfter(verified)), ...conduct]),
  ];
}
