import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { z } from "zod";
import { connect, connectOverHttp } from "../../mcp/client.ts";
import { type Connection, offeredName } from "../../mcp/connection.ts";
import { type CommandSource, type Found, type McpSource, TOOLBASE } from "../../mcp/source.ts";
import { messageOf } from "../../values/invalid.ts";
import { parseJson } from "../../values/json.ts";
import { Variables } from "./variables.ts";

const STDERR_CHARS_KEPT = 64 * 1024;
const STDERR_CHARS_SHOWN = 800;

/** What `toolbase list --json` prints: every installed version, and whether it is the one that would be served. */
const installedSchema = z.array(z.object({ name: z.string(), version: z.string(), serving: z.boolean() }));

/** An MCP server as this machine reaches it. Nothing that leaves here holds the value of one of its variables. */
export class Server {
  readonly #variables = new Variables(process.env);
  readonly #source: McpSource;
  readonly #folder: string;

  /** `folder` is where a command's relative paths start. */
  constructor(source: McpSource, folder: string) {
    // What a server said of itself is not a setting, so nothing is filled into it.
    this.#source = this.#variables.fill({ ...source, found: undefined });
    this.#folder = folder;
  }

  /** A session of its own: for a command, a new process. */
  async connect(): Promise<Connection> {
    const source = this.#source;
    let stderr = "";
    const shielded = <Value>(work: Promise<Value>): Promise<Value> =>
      work.catch((error: unknown) => {
        const cause = error instanceof Error && error.cause instanceof Error ? ` (${error.cause.message})` : "";
        const printed = this.#variables.hide(stderr).trim().slice(-STDERR_CHARS_SHOWN);
        throw new Error(this.#variables.hide(messageOf(error) + cause) + (printed && `\nIt printed: ${printed}`));
      });
    const opening = async (): Promise<Connection> =>
      "url" in source
        ? connectOverHttp(source)
        : this.#start(source, (text) => {
            stderr = (stderr + text).slice(-STDERR_CHARS_KEPT);
          });
    const { server, tools, call, close } = await shielded(opening());
    return {
      server: this.#variables.hide(server),
      tools: tools.map(({ name, ...described }) => ({ name, ...this.#variables.hide(described) })),
      call: async (tool, args) => this.#variables.hide(await shielded(call(tool, args))),
      close: () => shielded(close()),
    };
  }

  /** Connects once, to learn the server's version and tools. */
  async survey(): Promise<Found> {
    const { server, tools, close } = await this.connect();
    await close();
    const found = { server, tools: tools.map(({ name }) => offeredName(name)) };
    const source = this.#source;
    if ("url" in source) return found;
    const toolkits = source.type === TOOLBASE && { toolkits: await this.#toolkitsBehind(source, found.tools) };
    return { ...found, ...toolkits, folder: this.#folder };
  }

  async #start(source: CommandSource, onStderr: (text: string) => void): Promise<Connection> {
    const { command, env, timeout_seconds: seconds } = source;
    const cwd = resolve(this.#folder, source.cwd);
    if (!existsSync(cwd)) throw new Error(`Its folder ${cwd} does not exist.`);
    const transport = new StdioClientTransport({ command, args: argumentsOf(source), env, cwd, stderr: "pipe" });
    transport.stderr?.on("data", (chunk) => onStderr(String(chunk)));
    return connect(transport, seconds).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
      const advice = /\s/.test(command) ? "Its arguments go in `args`." : "Install it, or give its path.";
      throw new Error(`There is no command ${JSON.stringify(command)}. ${advice}`);
    });
  }

  async #toolkitsBehind(source: CommandSource, tools: string[]): Promise<Record<string, string>> {
    const { stdout } = await promisify(execFile)(source.command, ["list", "--json"], {
      cwd: resolve(this.#folder, source.cwd),
      env: { ...getDefaultEnvironment(), ...source.env },
      timeout: source.timeout_seconds * 1000,
    }).catch(() => ({ stdout: "" }));
    const installed = installedSchema.safeParse(parseJson(stdout)).data;
    if (!installed) throw new Error("`toolbase list --json` did not give its toolkits' versions. Try toolbase 0.15.");
    // A tool is named toolkit__tool, unless toolbase is set to serve bare names.
    const mayBeOf = (toolkit: string): boolean =>
      tools.some((tool) => tool.startsWith(`${offeredName(toolkit)}__`) || !tool.includes("__"));
    const served = installed.filter(({ name, serving }) => serving && mayBeOf(name));
    return Object.fromEntries(served.map(({ name, version }) => [name, version]));
  }
}

function argumentsOf(source: CommandSource): string[] {
  if (source.type !== TOOLBASE) return source.args;
  // toolbase reports its own timeout as the tool's error, which would count against the agent: so ours comes first.
  const timeout = ["--call-timeout", String(source.timeout_seconds + 10)];
  return ["serve", ...timeout, ...(source.loadout === undefined ? [] : ["--loadout", source.loadout])];
}
