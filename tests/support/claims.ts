import { claimTrial, TrialClient } from "../../src/client/index.ts";
import { eventually } from "./service.ts";

/** One trial of an external agent: a room to book, with nobody to talk to. */
export const BOOKING = {
  benchmark: "assistant",
  scenarios: ["booking/reserve-1"],
  agents: [{ name: "ours", external: true }],
};

export const LOST_ACK = { exact: [{ tool: "book_room", call_index: 0, kind: "lost_ack" }] };

/** The calls of a trial's agent, with what it was told. */
export function callsOf({ events }) {
  return events.filter(({ type }) => type === "call");
}

/** The calls that solve the one scenario of a job, as a scripted agent makes them with no faults. */
export async function solutionOf(service, job = BOOKING) {
  const { rows } = await service.run({ ...job, agents: ["scripted/naive"] });
  return callsOf(await service.client.trial(rows[0].trial_id)).map(({ tool, arguments: args }) => ({ tool, args }));
}

/** The job's next trial, once there is one. `send` is a request with its token, as curl would make it. */
export async function nextClaim(service, job, request = {}) {
  const claim = await eventually(() => claimTrial(service.client, job.id, request));
  return {
    claim,
    trial: new TrialClient(claim),
    send: (path, options = {}) =>
      service.fetch(`/v1/trials/${claim.trial_id}${path}`, { key: claim.token, ...options }),
    /** The stored trial, once the job has settled. */
    graded: () => service.client.wait(job.id).then(() => service.client.trial(claim.trial_id)),
  };
}

/** Submits a job and claims its first trial. */
export async function claimed(service, changes = {}, request = {}) {
  const job = await service.client.submit({ ...BOOKING, ...changes });
  return { job, ...(await nextClaim(service, job, request)) };
}
