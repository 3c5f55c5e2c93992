// The service as the tests that run inside workerd reach it.
import { applyD1Migrations, createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { vi } from "vitest";
import worker from "./instrumented-worker.ts";

/** Makes the tables, and quietens the log. */
export async function prepareService() {
  for (const level of ["info", "warn"]) vi.spyOn(console, level).mockImplementation(() => {});
  await applyD1Migrations(env.DB, env.MIGRATIONS);
}

/** `variables` stand in for the Worker's own, in this request alone. */
export function send(path, { method = "GET", body, variables = {}, key = "admin" } = {}) {
  const headers = { host: "localhost", ...(key && { authorization: `Bearer ${key}` }) };
  const request = new Request(`http://localhost${path}`, { method, headers, body: body && JSON.stringify(body) });
  return worker.fetch(request, { ...env, ...variables }, createExecutionContext());
}

/** Gives the new job's id. */
export async function submit(job) {
  return (await (await send("/v1/jobs", { method: "POST", body: job })).json()).id;
}
