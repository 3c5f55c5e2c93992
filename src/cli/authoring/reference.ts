import { BUILT_IN } from "../../../scenarios/index.ts";
import type { Client } from "../../client/client.ts";
import { ApiError } from "../../client/transport.ts";
import type { Uploaded } from "../../job/benchmarks.ts";
import { note } from "../output.ts";
import type { Service } from "../service.ts";
import { findEntry } from "./entry.ts";

/** Bundles and uploads a folder. Whatever is wrong with it is thrown as `InvalidInput`, by file and line. */
export async function pushFolder(
  client: Client,
  folder: string,
  how: { dry_run?: boolean; draft?: boolean } = {},
): Promise<Uploaded> {
  const { bundleFolder } = await import("./bundler.ts");
  const { bundle, placed } = await bundleFolder(folder);
  return client.upload({ kind: "bundle", content: bundle, ...how }).catch((error: unknown) => {
    throw error instanceof ApiError && error.flaws.length > 0 ? placed(error.flaws) : error;
  });
}

/** What to call a benchmark in a request to the service. A folder is pushed first; a `draft` is never the newest. */
export async function referenceOf(benchmark: string, { client }: Service, { draft = false } = {}): Promise<string> {
  const isFolder = /^\.|[\\/]/.test(benchmark) || (!Object.hasOwn(BUILT_IN, benchmark) && findEntry(benchmark));
  if (!isFolder) return benchmark;
  const { name, hash } = await pushFolder(client, benchmark, { draft });
  if (!draft) note(`Pushed ${name}@${hash}.`);
  return `${name}@${hash}`;
}
