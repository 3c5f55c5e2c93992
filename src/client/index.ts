// What `import … from "seatrial/client"` gives. It needs only fetch, so it runs in Node, a Worker or a browser.
export type { TrialDetail, TrialRecord } from "../grading/record.ts";
export type { Row } from "../grading/row.ts";
export type { Claim, ClaimRequest, Closing } from "../job/claims.ts";
export type { JobRequest } from "../job/spec.ts";
export type { JobView, Preview } from "../job/view.ts";
export type { Metrics } from "../metrics/document.ts";
export { Client } from "./client.ts";
export { type Address, ApiError } from "./transport.ts";
export { type ToolAnswer, TrialClient } from "./trial-client.ts";
export { type Attempt, claimTrial, type WorkOptions, work } from "./work.ts";
