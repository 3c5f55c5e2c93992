import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InvalidInput } from "../../values/invalid.ts";

const ENTRIES = ["yaml", "yml", "json", "ts", "js", "mjs"].map((extension) => `benchmark.${extension}`);

/** The file that defines the benchmark in a folder, if it has one. */
export function findEntry(folder: string): string | undefined {
  return ENTRIES.map((name) => resolve(folder, name)).find(existsSync);
}

export function entryOf(folder: string): string {
  const entry = findEntry(folder);
  if (entry) return entry;
  const why = existsSync(folder) ? "is not a folder with a benchmark.yaml or benchmark.ts" : "does not exist";
  throw new InvalidInput(`${folder} ${why}. To start a benchmark, run: seatrial init DIR`);
}
