import type { Companion } from "./companion.ts";
import { dashboardCompanion } from "./dashboard/companion.ts";
import { evolutionCompanion } from "./evolution.ts";

/** In the order in which they act. */
export const COMPANIONS: Companion[] = [evolutionCompanion, dashboardCompanion];
