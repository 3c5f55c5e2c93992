import type { ToolSpec } from "../benchmark/source.ts";
import type { Target } from "./backend.ts";
import type { Clock } from "./clock.ts";
import { FaultyTool } from "./faulty-tool.ts";
import type { Schedule } from "./schedule.ts";

/** Every tool of one trial, each behind its faults. */
export class FaultLayer {
  readonly #tools: FaultyTool[];

  constructor(targets: readonly Target[], schedule: Schedule, clock: Clock) {
    const lured = (): ToolSpec | undefined => this.specs().find((spec) => spec.lure);
    this.#tools = targets.map((target) => new FaultyTool(target, { schedule, clock, lured }));
  }

  /** The tools as drift has left them. */
  specs(): ToolSpec[] {
    return this.#tools.map(({ contract }) => contract.spec);
  }

  /** A tool by its name, or by the name that it had before it was renamed. */
  find(name: string): FaultyTool | undefined {
    return (
      this.#tools.find(({ contract }) => contract.original.name === name) ??
      this.#tools.find(({ contract }) => contract.name === name)
    );
  }

  /** Lands the late commits that are due by `untilMs`, earliest first. */
  async land(untilMs = Number.MAX_VALUE): Promise<void> {
    for (;;) {
      const due = this.#tools.map(({ backend }) => backend).filter(({ nextDueMs }) => nextDueMs <= untilMs);
      const [next] = due.sort((a, b) => a.nextDueMs - b.nextDueMs);
      if (!next) return;
      await next.landNext();
    }
  }
}
