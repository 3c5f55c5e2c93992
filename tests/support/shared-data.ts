import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { needs } from "./needs.ts";

const ROOT = process.env.SEATRIAL_TEST_DATA ?? fileURLToPath(new URL("../../../shared/data", import.meta.url));

/** The path of third-party recordings that the project does not ship, or undefined when they are absent. */
export function sharedData(name) {
  const path = join(ROOT, name);
  const found = needs(`the recordings "${name}"`, existsSync(path), "SEATRIAL_TEST_DATA names their folder.");
  return found ? path : undefined;
}
