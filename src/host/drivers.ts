import type { Mode } from "../job/plan.ts";
import { claimsDriver } from "./claims/driver.ts";
import { type Driver, poolDriver, type Work } from "./driver.ts";
import { lineageDriver } from "./lineage.ts";

export const DRIVERS: Record<Mode, (work: Work) => Driver> = {
  pool: poolDriver,
  claimed: claimsDriver,
  lineage: lineageDriver,
};
