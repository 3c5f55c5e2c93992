import { afterEach, expect, test, vi } from "vitest";
import { Client } from "../../src/client/index.ts";
import { collect } from "../support/service.ts";

const client = new Client({ server: "http://127.0.0.1" });
afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test("results that end in mid-line are an error, not a shorter list", async () => {
  vi.stubGlobal("fetch", async () => new Response('{"trial":0}\n{"tri'));
  await expect(collect(client.results("job"))).rejects.toThrow("broke off");
});
