import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A line to a loopback service that can be cut and mended, as a network's can. */
export async function startLine(serviceUrl) {
  const sockets = new Set();
  let up = true;
  const server = createServer((near) => {
    if (!up) return near.destroy();
    const far = connect(Number(new URL(serviceUrl).port), "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => to.destroy());
      from.pipe(to);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    up = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut,
    mend() {
      up = true;
    },
    close() {
      cut();
      server.close();
    },
  };
}
