import type { Option } from "commander";
import type { JobRequest } from "../job/spec.ts";
import type { JobView } from "../job/view.ts";
import type { Metrics } from "../metrics/document.ts";
import type { Service, ServiceFlags } from "./service.ts";

/** The command that is following a job. */
export type Follower = "run" | "demo" | "resume" | "extend" | "regrade";

export interface Occasion<Flags> {
  command: Follower;
  service: Service;
  flags: ServiceFlags & Flags;
  /** For `run`: the job as the user gave it, before its benchmark was pushed, and the folder of its file. */
  given?: { job: JobRequest; folder: string };
}

/** Something that goes along with a job while a command follows it, such as the dashboard or the export. */
export interface Companion<Flags = object> {
  /** The flags that it adds to a command. */
  options?(command: Follower): Option[];
  /** Changes a job before it is submitted. The job has not been validated yet. */
  adjust?(job: JobRequest, occasion: Occasion<Flags>): Promise<JobRequest> | JobRequest;
  /** Works beside the job. `over` aborts when the job has settled. If it rejects, the job is paused. */
  attend?(job: JobView, occasion: Occasion<Flags>, over: AbortSignal): Promise<void>;
  /** Adds to the settled job's summary: fields under --json, and otherwise text. */
  addendum?(job: JobView, occasion: Occasion<Flags>): Promise<{ fields: object; text: string } | undefined>;
  /** Runs when the job has settled and its summary is printed. Standard output is not its to use under --json. */
  conclude?(job: JobView, metrics: Metrics, occasion: Occasion<Flags>): Promise<void>;
}
