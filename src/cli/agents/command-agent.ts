import type { Attempt } from "../../client/work.ts";
import type { Claim, Closing } from "../../job/claims.ts";
import { type Ran, runProgram } from "./program.ts";

/** What a shell exits with when it cannot execute a command, or cannot find it. */
const NOT_STARTED = [126, 127];
const LAST_WORDS_CHARS = 500;

/** Plays each trial with a new run of a shell command, which finds the trial in its environment. */
export function commandAgent(command: string, environment: NodeJS.ProcessEnv): Attempt {
  return async (claim, signal) => {
    const ran = await runProgram({ command, shell: true, env: { ...environment, ...variablesOf(claim) } }, signal);
    const notes = [
      { title: "Standard output", text: ran.stdout },
      { title: "Standard error", text: ran.stderr },
    ];
    return { ...closingOf(ran), notes: notes.filter(({ text }) => text !== "") };
  };
}

function variablesOf(claim: Claim): Record<string, string> {
  const variables = {
    SEATRIAL_TRIAL_ID: claim.trial_id,
    SEATRIAL_TOKEN: claim.token,
    SEATRIAL_TRIAL_URL: claim.url,
    SEATRIAL_MCP_URL: claim.mcp_url,
    SEATRIAL_API_URL: claim.api_url,
    SEATRIAL_INSTRUCTIONS: claim.instructions,
    SEATRIAL_PROMPT: claim.prompt,
    SEATRIAL_AGENT: claim.agent,
    SEATRIAL_MODEL: claim.model ?? "",
    SEATRIAL_HARNESS: JSON.stringify(claim.harness),
    SEATRIAL_MAX_TURNS: String(claim.max_turns),
  };
  // No variable can hold a null character.
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value.replaceAll("\0", "")]));
}

function closingOf({ startError, code, signal, stderr }: Ran): Closing {
  if (code === 0) return { ending: "stopped" };
  const lastWords = stderr.trim().slice(-LAST_WORDS_CHARS);
  if (startError !== undefined || NOT_STARTED.includes(code ?? 0)) {
    const reason = `The agent's command could not start: ${startError ?? (lastWords || `exit code ${code}`)}`;
    return { ending: "released", pause: "agent", reason };
  }
  return { ending: "crashed", reason: signal ? `It was ended by ${signal}.` : `It exited with code ${code}.` };
}
