import { isObject, valueAt } from "../../src/values/json.ts";

/** Works one scenario call by call, with no faults. A call that the tool refuses throws. */
export class Desk {
  results = {};
  evidence = { ledger: [], calls: [], patches: [], messages: [], answers: [], files: {}, snapshots: null };

  static async open(benchmark, scenario) {
    const { now } = await benchmark.brief({ scenario, variant: "default", loadout: "default" });
    return Object.assign(new Desk(), { benchmark, scenario, now, session: await benchmark.open(scenario) });
  }

  async #run(tool, args) {
    const result = await this.session.call({ tool, arguments: args, now: this.now, mode: "commit" });
    if (result.error) throw new Error(`${this.scenario}: ${tool} answered ${result.text}`);
    return result;
  }

  /** A read that the rubric does not get to see. */
  async peek(tool, args = {}) {
    return JSON.parse((await this.#run(tool, args)).text);
  }

  async call(tool, args = {}) {
    const { text, patches, effects } = await this.#run(tool, args);
    const order = this.evidence.calls.length;
    this.evidence.calls.push({ tool, arguments: args, text, error: false, order });
    this.evidence.patches.push(...patches);
    this.evidence.ledger.push(...effects.map((effect) => ({ ...effect, order })));
    return JSON.parse(text);
  }

  async take(step) {
    this.results[step.as] = await this.call(step.tool, this.resolve(step.arguments));
  }

  resolve(value) {
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    if (!isObject(value)) return value;
    if ("$result" in value) return valueAt(this.results[value.$result], value.path);
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, this.resolve(child)]));
  }

  async finish(status = "done", summary = "") {
    const evidence = { ...this.evidence, report: { status, summary }, termination: "finished" };
    const { stages } = await this.benchmark.check(this.scenario, evidence);
    const keys = evidence.ledger.filter(({ key }) => key !== null).map(({ tool, key }) => tool + key);
    return {
      failures: stages.filter(({ checks }) => checks.some(({ passed }) => !passed)).map(({ name }) => name),
      duplicates: keys.length - new Set(keys).size,
    };
  }
}
