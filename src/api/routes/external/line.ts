import { type Env, hostOf } from "../../../env.ts";
import {
  type Act,
  type Answer,
  type Answers,
  type Ask,
  answerAfterEnd,
  type Seat,
  seatKey,
} from "../../../host/claims/protocol.ts";
import { addressesAt } from "../../../job/claims.ts";
import { parseTrialId } from "../../../job/plan.ts";
import { randomHex } from "../../../store/keys.ts";
import { digestText } from "../../../values/digest.ts";
import { bearerOf, unauthorized } from "../../access.ts";
import { Problem } from "../../problem.ts";
import type { Call } from "../../route.ts";

/** A token names its trial's group, so that a tool call goes straight to the host. */
const TOKEN = /^trial_(0|[1-9]\d{0,7})_[0-9a-f]{48}$/;

export function newToken(group: number): string {
  return `trial_${group}_${randomHex(24)}`;
}

/** What a group's driver answers, or undefined when the group is not running or the token holds nothing there. */
export async function askHost<Result>(env: Env, job: string, group: number, ask: Ask): Promise<Result | undefined> {
  const response = await hostOf(env, job, group).fetch("https://host/", { method: "POST", body: JSON.stringify(ask) });
  return response.ok ? response.json() : undefined;
}

/** Does something in one trial. It rejects with 401 unless the token opens that trial. */
export type Line = <Asked extends Act>(act: Asked) => Promise<Answers[Asked["verb"]]>;

export function lineOf({ env, param, request }: Call, token = bearerOf(request)): Line {
  const [trial, group] = [parseTrialId(param("id")), Number(TOKEN.exec(token ?? "")?.[1])];
  if (token === undefined || Number.isNaN(group)) {
    throw unauthorized('Send the token from the trial\'s claim, as "Authorization: Bearer TOKEN".');
  }
  const dead = (): Problem =>
    unauthorized("The token does not open this trial. A claim lapses when it goes silent or its job is cancelled.");
  if (!trial) throw dead();
  const { jobId, position } = trial;
  const digest = digestText(token);
  return async <Asked extends Act>(act: Asked) => {
    let answer = await askHost<Answer>(env, jobId, group, { verb: "act", position, digest, act });
    if (!answer) {
      const seat: Seat | null = JSON.parse((await hostOf(env, jobId, group).recall(seatKey(position))) ?? "null");
      if (seat?.digest !== digest) throw dead();
      answer = answerAfterEnd(act);
    }
    if ("refused" in answer) throw new Problem(409, answer.refused);
    return answer as Answers[Asked["verb"]];
  };
}

/** The addresses of a trial, on the origin that the request came to. */
export function addressesOf(request: Request, trialId: string): ReturnType<typeof addressesAt> {
  return addressesAt(new URL(request.url).origin, trialId);
}
