import { coordinatorOf, type Env, log, paceOf } from "../env.ts";
import type { Choice } from "../job/job.ts";
import { Preflight } from "../job/preflight.ts";
import type { Directive, HostReport, Order, Welcome } from "../job/protocol.ts";
import { Purse } from "../job/purse.ts";
import { connect } from "../models/connect.ts";
import type { Model, ModelHost } from "../models/model.ts";
import { Pacer } from "../models/pacer.ts";
import type { Role } from "../trial/events.ts";
import { Interrupted, type PauseReason } from "../trial/verbs.ts";
import { messageOf } from "../values/invalid.ts";
import { Lanes } from "./lanes.ts";

export type Standing = Pick<HostReport, "waiting" | "running" | "counts" | "fruitful">;

/** All that a run needs leave for from its job's coordinator: lanes, money, first calls, and whether to go on. */
export class Liaison {
  readonly lanes = new Lanes();
  readonly #env: Env;
  readonly #order: Order;
  readonly #run: number;
  readonly #purse: Purse;
  readonly #preflight: Preflight;
  readonly #stopping = new AbortController();
  readonly #abandoning = new AbortController();
  readonly #host: ModelHost;
  readonly #wake: () => void;
  #directive: Directive;
  #lanesMax = Infinity;
  #pause: HostReport["pause"];
  #last = { atMs: Date.now(), counts: "" };
  #urgent = true;
  #dismissed = false;

  /** `wake` is called when a report should not wait for the next tick. */
  constructor(env: Env, order: Order, welcome: Welcome, wake: () => void) {
    this.#env = env;
    this.#order = order;
    this.#run = welcome.run;
    this.#wake = wake;
    this.#purse = new Purse(welcome.capped, () => this.hurry());
    this.#preflight = new Preflight(() => this.hurry());
    this.#directive = welcome.directive;
    const pacer = new Pacer((provider, traffic) => env.PROVIDER_GATE.getByName(provider).report(traffic));
    this.#host = {
      variables: env,
      budget: this.#purse,
      stopping: this.#stopping.signal,
      abandoning: this.#abandoning.signal,
      preflight: async (model) => {
        const isProbe = await this.#preflight.enter(model);
        return () => isProbe && this.#preflight.passed(model);
      },
      admit: (model) => pacer.admit(model, this.stopping),
    };
    this.#follow(welcome.directive);
  }

  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  get abandoning(): AbortSignal {
    return this.#abandoning.signal;
  }

  /** The coordinator has closed this run, or no longer knows it. */
  get dismissed(): boolean {
    return this.#dismissed;
  }

  /** How soon the next report is needed, when something waits on it. */
  get pollMs(): number {
    return this.#purse.short || this.#preflight.awaited.length > 0 ? this.#directive.pollMs : Infinity;
  }

  model(role: Role, choice: Choice): Model {
    return connect(choice, role, this.#host);
  }

  limitLanes(lanesMax: number): void {
    this.#lanesMax = lanesMax;
    this.lanes.resize(Math.min(this.#directive.lanes, lanesMax));
  }

  hurry(): void {
    this.#urgent = true;
    this.#wake();
  }

  /** Stops this run, and asks for the whole job to be paused. */
  pause(reason: PauseReason, detail: string): void {
    this.#pause ??= { reason, detail };
    this.stop();
    this.hurry();
  }

  stop(): void {
    if (this.stopping.aborted) return;
    const interruption = new Interrupted();
    for (const gate of [this.lanes, this.#purse, this.#preflight]) gate.close(interruption);
    this.#stopping.abort();
  }

  /** Reports, if there is cause to. A report that fails is made again later. */
  async report(standing: Standing, closing?: HostReport["closing"]): Promise<void> {
    if (!closing && !this.#hasNews(standing)) return;
    const { group, attempt, job } = this.#order;
    const idle = standing.running === 0 && standing.waiting === 0;
    const account = this.#purse.statement(this.#directive.tight || this.#purse.short || idle || this.stopping.aborted);
    const { awaited, proven } = this.#preflight;
    const report = {
      group,
      attempt,
      run: this.#run,
      ...standing,
      account,
      awaited,
      proven,
      pause: this.#pause,
      closing,
    };
    this.#urgent = false;
    this.#last = { atMs: Date.now(), counts: JSON.stringify(standing.counts) };
    try {
      const directive = await coordinatorOf(this.#env, job).report(report);
      this.#dismissed = directive === null;
      this.#follow(directive ?? { ...this.#directive, verb: "abandon" });
    } catch (error) {
      log("warn", "report_failed", { ...this.#order, error: messageOf(error) });
    }
  }

  #hasNews({ waiting, running, counts }: Standing): boolean {
    const { heartbeatMs, lanesMax } = paceOf(this.#env);
    const { lanes, tight, pollMs } = this.#directive;
    const sinceMs = Date.now() - this.#last.atMs;
    if (this.#urgent || sinceMs >= heartbeatMs || this.#last.counts !== JSON.stringify(counts)) return true;
    // Lanes that this host no longer needs go to another, and one that has too few may be given those.
    const lanesChange = lanes > 0 && lanes !== Math.min(waiting + running, lanesMax);
    return sinceMs >= pollMs && (tight || lanesChange || this.pollMs < Infinity);
  }

  #follow(directive: Directive): void {
    this.#directive = directive;
    if (directive.verb !== "run") this.stop();
    if (directive.verb === "abandon") this.#abandoning.abort();
    this.#purse.grant(directive.allowance);
    this.#preflight.follow(directive);
    this.limitLanes(this.#lanesMax);
  }
}
