import type { Command } from "commander";
import { ApiError } from "../../client/transport.ts";
import { type Episode, episodeSchema, type Played } from "../../job/benchmarks.ts";
import { LIMITS } from "../../limits.ts";
import { chunksOf } from "../../values/chunks.ts";
import { InvalidInput, messageOf, parseInput } from "../../values/invalid.ts";
import { referenceOf } from "../authoring/reference.ts";
import { nameOf, readText } from "../files/text.ts";
import { numberFlag } from "../flags.ts";
import { examples } from "../output.ts";
import { type ServiceFlags, withService, withServiceFlags } from "../service.ts";

const EPISODES_PER_REQUEST = 100;

interface Flags extends ServiceFlags {
  scenarioSeed?: number;
  loadout?: string;
  variant?: string;
}

export function registerPlay(program: Command): void {
  const command = program
    .command("play")
    .description("play fixed tool calls with no faults and no model, and grade them")
    .argument("<benchmark>", "a name, name@hash, or a folder")
    .argument(
      "<episodes>",
      "JSON Lines of { scenario, calls: [{ tool, arguments }], messages? }; - reads standard input",
    )
    .option("--scenario-seed <n>", "regenerates the scenarios", numberFlag)
    .option("--loadout <name>", "default: the benchmark's first")
    .option("--variant <name>", "default: the benchmark's first")
    .addHelpText("after", examples("seatrial play assistant episodes.jsonl > results.jsonl"));
  withServiceFlags(command).action((name: string, file: string, flags: Flags) => {
    const lines = readEpisodes(file);
    return withService(flags, async (service) => {
      const benchmark = await referenceOf(name, service, { draft: true });
      const { scenarioSeed: scenario_seed, loadout, variant } = flags;
      const path = `/v1/benchmarks/${encodeURIComponent(benchmark)}/play`;
      const played: Played[] = [];
      for (const chunk of chunksOf(lines, EPISODES_PER_REQUEST)) {
        const body = { episodes: chunk.map(({ episode }) => episode), scenario_seed, loadout, variant };
        const { episodes } = await service.client
          .request<{ episodes: Played[] }>("POST", path, { body })
          .catch((error) => {
            const flaw = error instanceof ApiError ? error.flaws[0] : undefined;
            const line = chunk[Number(flaw?.pointer.split("/")[2])]?.line;
            throw line === undefined ? error : new InvalidInput(`${nameOf(file)}:${line}: ${flaw?.detail}`);
          });
        played.push(...episodes);
      }
      // Nothing is printed until every line has been taken, so a refusal leaves no partial output.
      const documents = flags.json ? [played] : played;
      process.stdout.write(documents.map((document) => `${JSON.stringify(document)}\n`).join(""));
    });
  });
}

function readEpisodes(file: string): { line: number; episode: Episode }[] {
  const episodes = readText(file, LIMITS.episodeFileBytes)
    .split("\n")
    .flatMap((text, at) => {
      if (text.trim() === "") return [];
      try {
        return { line: at + 1, episode: parseInput(episodeSchema, JSON.parse(text)) };
      } catch (error) {
        const hint = error instanceof SyntaxError ? "Each line must be one JSON object. " : "";
        throw new InvalidInput(`${nameOf(file)}:${at + 1}: ${hint}${messageOf(error)}`);
      }
    });
  if (episodes.length === 0) throw new InvalidInput(`${nameOf(file)} holds no episode.`);
  return episodes;
}
