import type { Service } from "../service.ts";

/** What to call a benchmark in a request to the service. */
export async function referenceOf(benchmark: string, _service: Service): Promise<string> {
  return benchmark;
}
