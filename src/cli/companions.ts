import { workersCompanion } from "./agents/workers.ts";
import type { Companion } from "./companion.ts";
import { dashboardCompanion } from "./dashboard/companion.ts";
import { evolutionCompanion } from "./evolution.ts";
import { exportCompanion } from "./export/companion.ts";
import { toolRelay } from "./relay/companion.ts";
/** In the order in which they act. */
export const COMPANIONS: Companion[] = [
  workersCompanion,
  toolRelay,
  evolutionCompanion,
  exportCompanion,
  dashboardCompanion,
];
