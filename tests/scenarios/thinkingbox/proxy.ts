import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { readLines } from "../tau2/episodes.ts";

export const said = (value, status = 200) => ({
  status,
  response: { success: status === 200, content: { type: typeof value, value } },
});

/** A loopback server in the place of Thinkingbox's proxy. An answer of `undefined` drops the connection. */
export async function serveProxy(answer) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const request = { path: incoming.url, body: await json(incoming), authorization: incoming.headers.authorization };
    requests.push(request);
    const reply = answer(request);
    if (!reply) return outgoing.destroy();
    outgoing.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    outgoing.end(JSON.stringify(reply.response));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** The recorded episodes, each with its calls, and with the requests that stand for its task's values filled in. */
export function recordedEpisodes(data) {
  const rows = new Map(readLines(join(data, "tasks.jsonl.gz")).map((row) => [row.uid, row]));
  const episodes = readLines(join(data, "exchanges.jsonl.gz")).filter(({ passed }) => passed !== null);
  for (const episode of episodes) {
    const { scenario, init, checks } = rows.get(episode.task);
    Object.assign(episode.exchanges[0].request, {
      // In these rows no list or object stands on both sides, so a flat merge is upstream's.
      server_config: { [checks.server]: { ...scenario.world_state[checks.server], ...init[checks.server] } },
      available_tools: scenario.tools.map(({ name }) => name),
    });
    episode.calls = episode.exchanges
      .filter(({ path }) => path === "/call_tool")
      .map(({ request, response }) => ({
        tool: request.tool_name,
        arguments: request.arguments,
        text: response.content.value,
      }));
  }
  return episodes;
}

/** Answers a session for as long as it follows some recorded episode, and rejects any request that differs. */
export async function replayProxy(episodes) {
  const sessions = new Map();
  const rejected = [];
  const proxy = await serveProxy(({ path, body: { session_id: id, ...sent } }) => {
    const rests = (sessions.get(id) ?? episodes.map(({ exchanges }) => exchanges)).filter(([next]) => {
      const { session_id: _recorded, ...recorded } = next.request;
      return next.path === path && isDeepStrictEqual(recorded, sent);
    });
    if (rests.length === 0) {
      rejected.push({ path, id });
      return said("Not in the recordings", 400);
    }
    sessions.set(
      id,
      rests.map((rest) => rest.slice(1)),
    );
    if (path === "/session_destroy") sessions.delete(id);
    return rests[0][0];
  });
  return { ...proxy, sessions, rejected };
}
