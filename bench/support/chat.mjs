// A loopback Chat Completions server in the benchmark's own process, for those that decide what the model does.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * `callsAt` gives a turn's calls, each `{ tool, arguments }`, from the text that the user sent and the turn's number.
 * `variables` make the server the provider `mock`.
 */
export async function serveChat(callsAt) {
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const said = messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join(" ");
    const turn = messages.filter(({ tool_calls }) => tool_calls).length;
    const tool_calls = (await callsAt(said, turn)).map((call, at) => ({
      id: `call_${turn}_${at}`,
      type: "function",
      function: { name: call.tool, arguments: JSON.stringify(call.arguments) },
    }));
    const choices = [{ index: 0, finish_reason: "tool_calls", message: { role: "assistant", tool_calls } }];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ model: "mock", choices, usage: { prompt_tokens: 100, completion_tokens: 20 } }));
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    variables: { MOCK_API_KEY: "dummy", MOCK_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` },
    stop: () => server.close().closeAllConnections(),
  };
}
