import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = process.env.SEATRIAL_TEST_DATA ?? fileURLToPath(new URL("../../../shared/data", import.meta.url));

/** The path of third-party recordings that the project does not ship, or undefined when they are absent. */
export function sharedData(name) {
  const path = join(ROOT, name);
  if (existsSync(path)) return path;
  if (process.env.SEATRIAL_TEST_ALL)
    throw new Error(`SEATRIAL_TEST_ALL allows no skipped test, but ${path} is missing.`);
  console.warn(`Skipping the tests that need the recordings "${name}". SEATRIAL_TEST_DATA names their folder.`);
  return undefined;
}
