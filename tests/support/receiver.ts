import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A loopback server for webhooks. `answer` gives the status, or the status and headers, for each request. */
export async function startReceiver(answer = () => 204) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const received = { path: request.url, headers: request.headers, body: await text(request) };
    const answered = await answer(received, requests.length);
    requests.push(received);
    response.writeHead(...[answered].flat()).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/hook`, requests, close };
}
