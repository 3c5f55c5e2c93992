import type { Command } from "commander";
import { auditText } from "../../reports/audit-text.ts";
import { answer, examples } from "../output.ts";
import { type ServiceFlags, withService, withServiceFlags } from "../service.ts";

export function registerShow(program: Command): void {
  const command = program
    .command("show")
    .description("print what a trial's agent was told beside what really happened, then each check")
    .argument("<trial>", "a trial's id")
    .option("--full", "do not shorten long texts")
    .addHelpText("after", examples("seatrial show job_0123456789abcdef-42"));
  withServiceFlags(command).action((id: string, flags: ServiceFlags & { full?: boolean }) =>
    withService(flags, async ({ client }) => {
      const trial = await client.trial(id);
      answer(flags, trial, () => auditText(trial, { full: flags.full, columns: process.stdout.columns }));
    }),
  );
}
