import type { Command } from "commander";
import type { Uploaded } from "../../job/benchmarks.ts";
import { count, tableText } from "../../reports/text.ts";
import { answer, examples, note } from "../output.ts";
import { type ServiceFlags, shellWord, withService, withServiceFlags } from "../service.ts";
import type { Suite } from "../suites/suite.ts";

export function registerImport(program: Command): void {
  const suites = program
    .command("import")
    .description("register a public suite from your own copy of its data")
    .addHelpText("after", examples("seatrial import tau2 ../tau2-bench", "seatrial import thinkingbox tasks.jsonl"));

  const tau2 = suites
    .command("tau2")
    .description("register tau2-retail and tau2-airline")
    .argument("<checkout>", "a clone of sierra-research/tau2-bench")
    .option(
      "--tools <file>",
      "upstream's own descriptions of one domain's tools; give it once per domain",
      (file: string, earlier: string[] = []) => [...earlier, file],
    )
    .addHelpText(
      "after",
      examples(
        "seatrial import tau2 ../tau2-bench",
        "seatrial import tau2 ../tau2-bench --tools retail.tools.json --tools airline.tools.json",
      ),
    );
  withServiceFlags(tau2).action(async (checkout: string, flags: ServiceFlags & { tools?: string[] }) => {
    const { readTau2 } = await import("../suites/tau2.ts");
    await register(await readTau2(checkout, flags.tools), flags);
  });

  const thinkingbox = suites
    .command("thinkingbox")
    .description("register Thinkingbox-Bench as thinkingbox")
    .argument("<dump>", "what `tb dump-tests` wrote, gzipped or not")
    .addHelpText("after", examples("seatrial import thinkingbox tasks.jsonl"));
  withServiceFlags(thinkingbox).action(async (dump: string, flags: ServiceFlags) => {
    const { readThinkingbox } = await import("../suites/thinkingbox.ts");
    const advice = "Its tools run in Thinkingbox's session proxy: start that, and set THINKINGBOX_PROXY_URL.";
    await register([await readThinkingbox(dump)], flags, advice);
  });
}

function register(suites: Suite[], flags: ServiceFlags, advice?: string): Promise<void> {
  const warnings = suites.flatMap((suite) => suite.warnings);
  for (const warning of warnings) note(`warning: ${warning}`);
  return withService(flags, async (service) => {
    // A server of another release may refuse what this command accepts, and then none should be registered.
    for (const { kind, content } of suites.slice(1)) await service.client.upload({ kind, content, dry_run: true });
    const benchmarks: Uploaded[] = [];
    for (const { kind, content } of suites) benchmarks.push(await service.client.upload({ kind, content }));

    const rows = suites.map(({ manifest: { name, scenarios } }, at) => [
      name,
      benchmarks[at]?.hash ?? "",
      count(scenarios.length),
      count(scenarios.filter(({ needs_judge }) => needs_judge).length),
      count(scenarios.filter(({ idle_passes }) => idle_passes).length),
    ]);
    const head = ["registered", "hash", "scenarios", "need a judge", "pass by doing nothing"];
    answer(flags, { benchmarks, warnings }, () => tableText({ head, rows, right: [2, 3, 4] }));
    const run = `seatrial run --benchmark ${shellWord(benchmarks[0]?.name ?? "")} --scenarios no-judge --agents scripted/careful,scripted/naive --intensities 0,0.3`;
    note(`\n${advice ? `${advice}\n` : ""}Next: ${run}${service.flags}`);
  });
}
