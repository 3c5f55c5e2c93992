import type { Option } from "commander";
import type { Attempt } from "../../client/work.ts";
import type { ClaimRequest } from "../../job/claims.ts";
import type { Job } from "../../job/job.ts";
import type { JobRequest } from "../../job/spec.ts";
import type { Service, ServiceFlags } from "../service.ts";

/** Some of a job's trials, and how to play one. */
export interface Assignment {
  request: Omit<ClaimRequest, "supervised">;
  attempt: Attempt;
}

/** A kind of outside agent that this machine can run, under `work` or beside a command that follows a job. */
export interface Crew<Flags = object> {
  options(): Option[];
  /** Changes a job, or refuses it, before `run` submits it. The job has not been validated yet. */
  adjust?(job: JobRequest, flags: ServiceFlags & Flags): Promise<JobRequest> | JobRequest;
  /** What it takes on of a job: nothing, when the job or the flags do not call for it. */
  assign(job: Job, flags: ServiceFlags & Flags, service: Service): Promise<Assignment[]> | Assignment[];
}
