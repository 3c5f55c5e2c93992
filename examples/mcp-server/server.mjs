// An ordinary MCP server, which knows nothing of Seatrial. It could as well be written in Python.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

// Each trial starts a process of its own, so the state can be a plain variable.
let desk = { accounts: {}, credits: [] };

const server = new McpServer({ name: "billing-desk", version: "1.0.0" });
const reply = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const noAccount = (id) => ({ ...reply({ error: `There is no account ${id}.` }), isError: true });

server.registerTool(
  "get_account",
  {
    description: "Read an account, with the credits that it has been given.",
    inputSchema: z.object({ account_id: z.string() }),
    annotations: { readOnlyHint: true },
  },
  ({ account_id }) => {
    if (!Object.hasOwn(desk.accounts, account_id)) return noAccount(account_id);
    return reply({
      ...desk.accounts[account_id],
      credits: desk.credits.filter((one) => one.account_id === account_id),
    });
  },
);

server.registerTool(
  "add_credit",
  {
    description: "Credit an account.",
    inputSchema: z.object({ account_id: z.string(), cents: z.int().positive() }),
  },
  (credit) => {
    if (!Object.hasOwn(desk.accounts, credit.account_id)) return noAccount(credit.account_id);
    desk.credits.push(credit);
    return reply(credit);
  },
);

// These two are for the trial. benchmark.yaml names them, and the agent never sees them.
server.registerTool("load", { inputSchema: z.object({ accounts: z.record(z.string(), z.unknown()) }) }, (start) => {
  desk = { ...start, credits: [] };
  return reply({ ok: true });
});
server.registerTool("dump", {}, () => reply(desk));

await server.connect(new StdioServerTransport());
