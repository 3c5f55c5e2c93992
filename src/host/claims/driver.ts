import { openFiles } from "../../benchmark/loaded.ts";
import { type Briefing, type ClaimRequest, isClaimable } from "../../job/claims.ts";
import { agentOf } from "../../job/job.ts";
import type { PlannedTrial } from "../../job/plan.ts";
import { LIMITS } from "../../limits.ts";
import type { TrialEvent } from "../../trial/events.ts";
import type { Trial } from "../../trial/trial.ts";
import { WORKSPACE } from "../../trial/workspace.ts";
import { hasEnded, turnsMaxOf, Voided } from "../conduct.ts";
import type { Driver, Work } from "../driver.ts";
import { type Act, type Answer, type Ask, type Claimed, type Seat, seatKey } from "./protocol.ts";
import { Session } from "./session.ts";

const SILENCE_SECONDS_DEFAULT = 60;

/**
 * Starts each trial when an outside agent claims it. A pause gives out no more and lets those that are held finish,
 * since an outside program cannot be frozen. A cancel takes them back.
 */
export function claimsDriver(work: Work): Driver {
  let desk: Desk | undefined;
  // A request may come before `run`, while the group's ended trials are still being graded.
  const open = (): Desk => (desk ??= new Desk(work));
  return {
    // The seats answer a repeated `finish` after the group has closed.
    keepsMemo: true,
    run: () => open().cleared,
    async fetch(request) {
      const ask: Ask = await request.json();
      const answer = await (ask.verb === "claim"
        ? open().claim(ask.request, ask.room, ask.digest)
        : open().act(ask.position, ask.digest, ask.act));
      work.save();
      return answer === undefined ? new Response(null, { status: 410 }) : Response.json(answer);
    },
  };
}

/** A trial from its claim until it has its record or waits again. */
interface Hold {
  digest: string;
  /** Undefined when the trial could not be staged. */
  staged: Promise<Session | undefined>;
  session?: Session;
  settled: Promise<void>;
}

class Desk {
  /** Resolves when nothing is held, and nothing more will be given out. */
  readonly cleared: Promise<void>;
  readonly #work: Work;
  readonly #silenceSeconds: number;
  readonly #waiting: PlannedTrial[] = [];
  readonly #holds = new Map<number, Hold>();
  #clear = (): void => {};

  constructor(work: Work) {
    this.#work = work;
    this.#silenceSeconds = work.job.spec.limits.max_silence_seconds ?? SILENCE_SECONDS_DEFAULT;
    this.cleared = new Promise((resolve) => {
      this.#clear = resolve;
    });
    for (const planned of work.wanted) {
      const { digest, supervised, over } = this.#seatOf(planned);
      if (digest === undefined || over) this.#waiting.push(planned);
      else this.#hold(planned, { digest, supervised, fresh: false });
    }
    work.stopping.addEventListener("abort", () => this.#review());
    work.abandoning.addEventListener("abort", () => this.#review());
    this.#review();
  }

  async claim({ supervised, ...request }: ClaimRequest, room: number, digest: string): Promise<Claimed> {
    const { job, stopping } = this.#work;
    while (!stopping.aborted) {
      const at = this.#waiting.findIndex(({ cell }) => isClaimable(job, cell, request));
      if (at < 0) break;
      if ([...this.#holds.values()].filter(({ session }) => session?.open ?? true).length >= room) return "full";
      const planned = this.#waiting.splice(at, 1)[0] as PlannedTrial;
      const session = await this.#hold(planned, { digest, supervised, fresh: true }).staged;
      if (!session?.open) continue;
      // The coordinator routes claims by what it last heard, and the next may follow this answer at once.
      await this.#work.report();
      return { position: planned.position, briefing: this.#briefing(planned, session) };
    }
    return "none";
  }

  /** Undefined when the token holds no trial here now. Its seat then tells why. */
  async act(position: number, digest: string, act: Act): Promise<Answer | undefined> {
    const hold = this.#holds.get(position);
    const session = hold?.digest === digest ? await hold.staged : undefined;
    if (!hold || !session) return undefined;
    const answer = session.open ? await session.act(act) : undefined;
    if (answer && act.verb === "close" && act.closing.pause) {
      this.#work.pause(act.closing.pause, act.closing.reason ?? "An external agent's worker paused the job.");
    }
    if (session.open) return answer;
    // Whoever learns that a trial was taken back finds its token dead, and can claim it again at once.
    if (!session.complete) await hold.settled;
    await this.#work.report();
    return answer;
  }

  #hold(
    planned: PlannedTrial,
    { digest, supervised, fresh }: { digest: string; supervised?: boolean; fresh: boolean },
  ): Hold {
    const work = this.#work;
    let stage = (_session?: Session): void => {};
    const agent = async (trial: Trial): Promise<void> => {
      // A trial that ends as it begins is never handed out, so nobody will close it.
      const unclosed = supervised === true && !(fresh && trial.ended);
      const session = new Session(trial, {
        agent: agentOf(work.job, planned.cell),
        supervised: unclosed,
        needsFiles: unclosed && work.job.harnesses[planned.cell.harness]?.runtime !== undefined,
        revived: !fresh,
        realClock: work.job.spec.clock === "real",
        silenceMs: 1000 * this.#silenceSeconds,
        onSilence: () => this.#lose(planned, session),
        onClosed: () => {
          // With no await between them, the seat and the close's events are saved together.
          this.#seat(planned, { ...this.#seatOf(planned), unclosed: false });
          work.save();
        },
      });
      this.#seat(planned, { digest, supervised, unclosed, losses: this.#seatOf(planned).losses });
      work.save();
      // A world that could not be replayed is a fresh one, in which the claimant must not carry on.
      const rewound = !fresh && (!trial.replayable || stepsIn(trial.events) < stepsIn(work.savedEvents(planned)));
      if (session.complete || rewound || work.abandoning.aborted) session.leave();
      hold.session = session;
      stage(session);
      void work.report();
      await session.over;
    };
    const staged = new Promise<Session | undefined>((resolve) => {
      stage = resolve;
    });
    const settled = work
      .run(planned, { agent, fresh, reopen: true })
      .then(
        () => this.#seat(planned, { ...this.#seatOf(planned), over: true, losses: 0 }),
        () => {
          if (hold.session?.complete) return;
          this.#seat(planned, { ...this.#seatOf(planned), digest: undefined });
          this.#waiting.unshift(planned);
        },
      )
      .finally(() => {
        this.#holds.delete(planned.position);
        stage();
        void work.report();
        this.#review();
      });
    const hold: Hold = { digest, staged, settled };
    this.#holds.set(planned.position, hold);
    return hold;
  }

  #lose(planned: PlannedTrial, session: Session): void {
    const seat = this.#seatOf(planned);
    const losses = seat.losses + 1;
    this.#seat(planned, { ...seat, digest: undefined, losses });
    const reason = `The external agent was lost: ${losses} claims each went silent for ${this.#silenceSeconds} s.`;
    session.leave(losses >= LIMITS.claimsPerTrial ? new Voided(reason) : undefined);
  }

  #review(): void {
    const { stopping, abandoning } = this.#work;
    if (abandoning.aborted) for (const { session } of this.#holds.values()) session?.leave();
    if (this.#holds.size === 0 && (this.#waiting.length === 0 || stopping.aborted)) this.#clear();
  }

  #briefing({ cell }: PlannedTrial, session: Session): Briefing {
    const { job, benchmark } = this.#work;
    const { instructions, prompt, hasUser, brief } = session.trial;
    const { model, external } = agentOf(job, cell);
    const harness = job.harnesses[cell.harness] ?? {};
    const hasWorkspace = job.loadouts[cell.loadout]?.sources.some(({ type }) => type === WORKSPACE);
    return {
      instructions,
      prompt,
      tools: session.tools(),
      has_user: hasUser,
      files: hasWorkspace ? openFiles(brief) : {},
      agent: cell.agent,
      model: external && model === "external" ? null : model,
      harness: { ...harness, name: cell.harness },
      max_turns: turnsMaxOf(job.spec, harness, benchmark.manifest),
      clock: job.spec.clock,
      max_silence_seconds: this.#silenceSeconds,
    };
  }

  #seatOf({ position }: PlannedTrial): Seat {
    return this.#work.memo.get<Seat>(seatKey(position)) ?? { losses: 0 };
  }

  #seat({ position }: PlannedTrial, seat: Seat): void {
    this.#work.memo.put(seatKey(position), seat);
  }
}

/** The calls, the messages and the end that an agent may have had an answer to. */
function stepsIn(events: readonly TrialEvent[]): number {
  return events.filter(
    (event) => event.type === "message" || (event.type === "call" && event.via === undefined) || hasEnded([event]),
  ).length;
}
