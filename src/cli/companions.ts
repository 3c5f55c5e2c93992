import type { Companion } from "./companion.ts";

/** In the order in which they act. */
export const COMPANIONS: Companion[] = [];
