import type { Companion } from "./companion.ts";
import { evolutionCompanion } from "./evolution.ts";

/** In the order in which they act. */
export const COMPANIONS: Companion[] = [evolutionCompanion];
