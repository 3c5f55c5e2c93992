import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { InvalidInput, messageOf } from "../../values/invalid.ts";
import { parseJson, valueAt } from "../../values/json.ts";
import { inPackage } from "../package.ts";

const FORMAT = 1;
const MARKER = "seatrial.json";

function markerOf(dataDir: string): { format: number; migrations: string[] } {
  const file = join(dataDir, MARKER);
  const marker = existsSync(file) ? parseJson(readFileSync(file, "utf8")) : undefined;
  return {
    format: Number(valueAt(marker, "format") ?? FORMAT),
    migrations: (valueAt(marker, "migrations") ?? []) as string[],
  };
}

function migrationNames(): string[] {
  return readdirSync(inPackage("migrations"))
    .filter((name) => name.endsWith(".sql"))
    .sort();
}

/** Makes the folder, or checks that this release can open it. */
export function prepareDataFolder(dataDir: string): void {
  try {
    // A folder that the user made may hold other things, which git should go on seeing.
    if (mkdirSync(dataDir, { recursive: true })) writeFileSync(join(dataDir, ".gitignore"), "*\n");
  } catch (error) {
    throw new InvalidInput(`The data folder ${dataDir} cannot be made: ${messageOf(error)}`);
  }
  const { format, migrations } = markerOf(dataDir);
  if (format > FORMAT || migrations.some((name) => !migrationNames().includes(name))) {
    throw new InvalidInput(`${dataDir} was written by a newer Seatrial. Upgrade, or name another folder with --data.`);
  }
}

/** Applies the migrations that the database lacks, and notes them in the table that wrangler uses. */
export async function migrate(dataDir: string, miniflare: Miniflare): Promise<void> {
  const names = migrationNames();
  // The marker only saves the time of asking the database.
  if (existsSync(join(dataDir, "d1")) && markerOf(dataDir).migrations.length === names.length) return;
  const db = await miniflare.getD1Database("DB");
  await db.exec("CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY, name TEXT UNIQUE, applied_at TEXT)");
  const applied = (await db.prepare("SELECT name FROM d1_migrations").raw()).flat();
  for (const name of names.filter((candidate) => !applied.includes(candidate))) {
    const statements = readFileSync(inPackage(`migrations/${name}`), "utf8").split("--> statement-breakpoint");
    const note = db.prepare("INSERT INTO d1_migrations (name, applied_at) VALUES (?, datetime())").bind(name);
    await db.batch([...statements.map((statement) => db.prepare(statement)), note]);
  }
  writeFileSync(join(dataDir, MARKER), JSON.stringify({ format: FORMAT, migrations: names }));
}
