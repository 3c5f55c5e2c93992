import { coordinatorOf, type Env, log, paceOf } from "../env.ts";
import type { TrialRecord } from "../grading/record.ts";
import type { Job } from "../job/job.ts";
import { groupAt, type PlannedTrial } from "../job/plan.ts";
import { countOutcomes, type Order, type Welcome } from "../job/protocol.ts";
import { type Stored, storedBetween } from "../store/results.ts";
import type { TrialEvent } from "../trial/events.ts";
import { Interrupted, JobPause } from "../trial/verbs.ts";
import { InvalidInput, messageOf } from "../values/invalid.ts";
import { pinnedBenchmark } from "./catalogue.ts";
import { isUnclosed } from "./claims/protocol.ts";
import { conductTrial, type Stagehands } from "./conduct.ts";
import type { Driver, RunOptions, Work } from "./driver.ts";
import { DRIVERS } from "./drivers.ts";
import { Journal } from "./journal.ts";
import { Liaison, type Standing } from "./liaison.ts";
import { type Memo, memoOf } from "./memo.ts";
import { Outbox } from "./outbox.ts";
import { POISON_REASON, PoisonHunt } from "./poison.ts";
import { Roster } from "./roster.ts";

/** New events are saved this often, so a crash loses no more than this of any trial. */
const TICK_MS = 250;
/** Trials that need no I/O would otherwise keep the isolate from answering anyone until the group was done. */
const TRIALS_PER_BREATH = 100;

/** One run of one order: from taking it up, or taking it up again after a restart, to the last row being stored. */
export class Shift {
  readonly order: Order;
  readonly run: number;
  readonly outbox: Outbox;
  readonly #env: Env;
  readonly #storage: DurableObjectStorage;
  readonly #journal: Journal;
  readonly #liaison: Liaison;
  readonly #memo: Memo;
  readonly #hunt: PoisonHunt;
  readonly #stored: Stored[];
  readonly #underWay = new Map<number, Promise<TrialRecord>>();
  /** Each is called when the next report has been made. */
  readonly #listeners: (() => void)[] = [];
  #roster: Roster | undefined;
  #driver: Driver | undefined;
  #running = 0;
  #started = 0;
  #breath: Promise<void> | undefined;
  #fruitful = false;
  #driven = false;
  #stumbled = false;
  #alarm: (() => void) | undefined;
  #woken = false;

  /** Takes up an order. It gives null for one that is out of date, and rejects when it should be tried again. */
  static async take(env: Env, storage: DurableObjectStorage, order: Order): Promise<Shift | null> {
    const stored = await storedBetween(env.DB, order.job, order.from, order.to);
    const counts = countOutcomes(stored.map(({ outcome }) => outcome));
    const joined = await coordinatorOf(env, order.job).join(order, counts);
    if (!joined) return null;
    const shift = new Shift(env, storage, order, joined.welcome, stored);
    await shift.#prepare(JSON.parse(joined.job), joined.welcome);
    return shift;
  }

  private constructor(env: Env, storage: DurableObjectStorage, order: Order, welcome: Welcome, stored: Stored[]) {
    this.order = order;
    this.run = welcome.run;
    this.#env = env;
    this.#storage = storage;
    this.#stored = stored;
    this.#journal = new Journal(storage.sql, order.attempt);
    this.#liaison = new Liaison(env, order, welcome, () => this.#wake());
    this.#memo = memoOf(storage);
    this.#hunt = new PoisonHunt(this.#memo, welcome.fruitlessRuns);
    this.outbox = new Outbox(env, order, welcome.run, (rows) => {
      this.#roster?.noteStored(rows);
      this.#fruitful = true;
      this.#wake();
    });
  }

  /** Runs the group to its end, or until the job stops. It says whether the host's storage is still needed. */
  async work(): Promise<{ keepsData: boolean }> {
    void this.#drive();
    for (let savedMs = Date.now(); ; await this.#rest()) {
      const closes = this.#driven && this.outbox.empty;
      if (closes || Date.now() - savedMs >= TICK_MS) {
        savedMs = Date.now();
        this.#save();
      }
      this.outbox.pump(this.#driven || this.#hunt.active);
      const unfinished = (this.#roster?.unfinished ?? 1) > 0;
      const keepsData = unfinished || this.#driver?.keepsMemo === true;
      const heard = this.#listeners.length;
      await this.#liaison.report(this.#standing(), closes ? { unfinished, keepsData } : undefined);
      const { dismissed } = this.#liaison;
      // Whoever asked while that report was on its way waits for the next, if there is to be one.
      for (const listener of this.#listeners.splice(0, dismissed ? Infinity : heard)) listener();
      if (!dismissed) continue;
      this.#hunt.end();
      if (!unfinished && keepsData) this.#journal.drop();
      return { keepsData };
    }
  }

  /** Makes this run report at once, and so learn of any change to its job. */
  hurry(): void {
    this.#liaison.hurry();
  }

  eventsOf(position: number): readonly TrialEvent[] | undefined {
    return this.#journal.eventsOf(position);
  }

  /** Whether a trial's agent is done and its row is on the way. If so, the row does not wait for a fuller batch. */
  hasten(position: number): boolean {
    const ended = this.#journal.eventsOf(position)?.some(({ type }) => type === "ended") ?? false;
    if (ended) this.outbox.pump(true);
    return ended;
  }

  fetch(request: Request): Promise<Response> | undefined {
    return this.#driver?.fetch?.(request);
  }

  /** The positions of the trials that have started and not finished. */
  get underWay(): number[] {
    return [...this.#underWay.keys()].filter((position) => this.#journal.eventsOf(position));
  }

  async #prepare(job: Job, welcome: Welcome): Promise<void> {
    const [env, liaison, { group }] = [this.#env, this.#liaison, this.order];
    // A halted job runs nothing, and must come to rest even when what its trials need cannot be read.
    if (liaison.stopping.aborted) return;
    const benchmark = await pinnedBenchmark(env, job.grading.benchmark, job.spec.scenario_seed).catch((error) => {
      if (!(error instanceof JobPause || error instanceof InvalidInput)) throw error;
      liaison.pause("benchmark", error.message);
    });
    if (!benchmark) return;
    const hands: Stagehands = { env, job, benchmark, model: (role, choice) => liaison.model(role, choice) };
    const roster = new Roster(hands, this.#journal, group, this.#stored);
    await roster.call(this.order, welcome, (position) => isUnclosed(this.#memo, position));
    if (this.#hunt.active) liaison.limitLanes(1);
    const work: Work = {
      ...hands,
      group,
      trials: roster.trials,
      wanted: roster.toRun,
      stopping: liaison.stopping,
      abandoning: liaison.abandoning,
      memo: this.#memo,
      run: (planned, options = {}) => this.#runTrial(hands, roster, planned, options),
      savedEvents: (planned) => roster.savedEvents(planned),
      save: () => this.#save(),
      report: () => this.#report(),
      pause: (reason, detail) => liaison.pause(reason, detail),
    };
    const driver = DRIVERS[groupAt(job.plan, group).mode](work);
    const conclusions = (): Promise<unknown> =>
      Promise.allSettled(roster.toConclude.map((planned) => work.run(planned)));
    this.#roster = roster;
    this.#driver = { ...driver, run: () => conclusions().then(() => driver.run()) };
  }

  async #drive(): Promise<void> {
    await this.#driver?.run().catch((error: unknown) => this.#stumble(error));
    await Promise.allSettled(this.#underWay.values());
    // The coordinator hands the group straight back, so this is what keeps a lasting failure from spinning.
    if (this.#stumbled) await scheduler.wait(paceOf(this.#env).leaseMs);
    this.#driven = true;
    this.hurry();
  }

  async #runTrial(hands: Stagehands, roster: Roster, planned: PlannedTrial, options: RunOptions): Promise<TrialRecord> {
    const { position } = planned;
    const inLane = (task: () => Promise<TrialRecord>): Promise<TrialRecord> =>
      (options.agent ? this.#counted(task) : this.#liaison.lanes.run(() => this.#counted(task))).catch((error) => {
        this.#stumble(error);
        throw new Interrupted();
      });
    if (options.rehearsal) return inLane(() => conductTrial(hands, planned, options));
    if (!roster.isOpen(planned))
      return this.outbox.find(position) ?? ((await roster.storedRecord(planned)) as TrialRecord);

    const record = inLane(async () => {
      const convicted = this.#hunt.convicts(position);
      if (this.#hunt.active) await this.#storage.sync();
      if (convicted) this.#liaison.limitLanes(Infinity);
      const finished = await roster.finish(planned, options, convicted ? POISON_REASON : undefined);
      this.outbox.add(planned, finished);
      // With no model behind it, a trial costs less to run again than to save.
      if (!options.agent && !finished.events.some(({ type }) => type === "model")) this.#journal.forget(position);
      return finished;
    });
    this.#underWay.set(position, record);
    return record.finally(() => this.#underWay.get(position) === record && this.#underWay.delete(position));
  }

  async #counted(task: () => Promise<TrialRecord>): Promise<TrialRecord> {
    this.#running++;
    try {
      if (++this.#started % TRIALS_PER_BREATH === 0) this.#breath = scheduler.wait(0);
      await this.#breath;
      return await task();
    } finally {
      this.#running--;
    }
  }

  /** Any failure outside a trial ends this run. Its unfinished trials go back to the coordinator. */
  #stumble(error: unknown): void {
    if (error instanceof JobPause) {
      this.#liaison.pause(error.reason, error.message);
    } else if (!(error instanceof Interrupted)) {
      log("error", "run_failed", { ...this.order, error: messageOf(error) });
      this.#stumbled = true;
      this.#liaison.stop();
    }
  }

  #save(): void {
    if (this.#journal.save()) this.#fruitful = true;
  }

  async #report(): Promise<void> {
    if (this.#liaison.dismissed) return;
    this.hurry();
    await new Promise<void>((resolve) => this.#listeners.push(resolve));
  }

  #standing(): Standing {
    const roster = this.#roster;
    return {
      waiting: Math.max(0, (roster?.unfinished ?? 0) - this.#running),
      running: this.#running,
      counts: roster?.counts ?? countOutcomes(this.#stored.map(({ outcome }) => outcome)),
      fruitful: this.#fruitful,
    };
  }

  #wake(): void {
    this.#woken = true;
    this.#alarm?.();
  }

  async #rest(): Promise<void> {
    if (!this.#woken) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.min(TICK_MS, this.#liaison.pollMs));
        this.#alarm = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    // Whoever woke it finishes first, so that calls which start together ask for their money together.
    await scheduler.wait(0);
    this.#woken = false;
  }
}
