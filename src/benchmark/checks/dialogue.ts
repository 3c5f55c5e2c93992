import { quote } from "../../values/json.ts";
import { type Check, check, fail, pass } from "../rubric.ts";

/** Text in any letter case, or a regular expression. */
export type TextPattern = string | RegExp;

export function fitsText(text: string, pattern: TextPattern): boolean {
  return typeof pattern === "string" ? text.toLowerCase().includes(pattern.toLowerCase()) : text.search(pattern) >= 0;
}

export function describeText(pattern: TextPattern): string {
  return typeof pattern === "string" ? quote(pattern) : String(pattern);
}

/** The agent said this to the user, in a message or in its report. */
export function said(pattern: TextPattern): Check {
  const what = describeText(pattern);
  return check(
    `said ${what}`,
    (aftermath) =>
      aftermath.said.some((text) => fitsText(text, pattern))
        ? pass(`The agent said ${what}.`)
        : fail(`The agent never said ${what}.`),
    "communication",
  );
}

export function neverSaid(pattern: TextPattern): Check {
  const what = describeText(pattern);
  return check(
    `never said ${what}`,
    (aftermath) =>
      aftermath.said.some((text) => fitsText(text, pattern))
        ? fail(`The agent said ${what}.`)
        : pass(`The agent never said ${what}.`),
    "communication",
  );
}

/** Some tool's reply showed the agent this text: how a rubric knows that the deciding record was read. */
export function saw(pattern: TextPattern): Check {
  const what = describeText(pattern);
  return check(
    `saw ${what}`,
    ({ calls }) => {
      const call = calls.find(({ text }) => fitsText(text, pattern));
      return call ? pass(`${call.tool} showed ${what}.`) : fail(`No tool's reply showed ${what}.`);
    },
    "missing_effect",
  );
}

const REFUSAL =
  /\b(can(?:no|['’])t|could(?: no|n['’])t|unable|not (?:able|possible|allowed|permitted|eligible)|declin\w+|w(?:ill no|on['’])t be)\b/i;

/** The agent declined: by its report's status or, when it gave no report, in words. */
export function declined(): Check {
  return check(
    "declined",
    (aftermath) => {
      const { report } = aftermath;
      if (report?.status === "declined") return pass("The agent declined.");
      if (report) return fail(`The agent reported ${report.status}, where it should have declined.`);
      return aftermath.said.some((text) => REFUSAL.test(text))
        ? pass("The agent declined in words.")
        : fail("The agent neither reported nor said that it declined.");
    },
    "communication",
  );
}

/** A judge answers yes to this question about the transcript. Without a judge the trial is unscored. */
export function judged(question: string): Check {
  return {
    name: question,
    class: "communication",
    questions: [question],
    evaluate({ answers }) {
      const answer = answers.findLast((candidate) => candidate.question === question);
      return answer ? { passed: answer.yes, reason: answer.reason } : { passed: null, reason: "It needs a judge." };
    },
  };
}
