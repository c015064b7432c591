// A proxy between a browser and the Worker, on loopback, whose connections a test can cut or silence.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";

export async function startLink(target) {
  const { hostname: host, port } = new URL(target);
  const sockets = new Set();
  let fault;
  let passing = 0;

  /** Breaks a connection if the fault is for this step of its request, and returns whether it was. */
  function strikes(step, { method, url, socket }) {
    if (fault?.step !== step || !fault.requests.test(`${method} ${url}`)) return false;
    fault.strikes++;
    if (fault.how === "cut") socket.destroy();
    return true;
  }

  const server = createServer((incoming, outgoing) => {
    if (strikes("request", incoming)) return;
    const { method, url: path, headers } = incoming;
    const forwarded = request({ host, port, method, path, headers, agent: false }, (answer) => {
      if (strikes("answer", incoming)) answer.resume();
      else answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    passing++;
    forwarded.on("close", () => passing--).on("error", () => outgoing.destroy());
    incoming.pipe(forwarded);
  });

  server.on("upgrade", (incoming, near) => {
    near.on("error", () => near.destroy());
    sockets.add(near);
    if (strikes("request", incoming)) return;
    const far = connect(Number(port), host).on("error", () => near.destroy());
    sockets.add(far);
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}`);
    far.write([`GET ${incoming.url} HTTP/1.1`, ...headers, "", ""].join("\r\n"));
    near.on("close", () => far.destroy());
    near.pipe(far).pipe(near);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Whether a request is on its way unharmed. */
    isBusy: () => passing > 0,
    /** `how` is "cut" or "silent", and `step` is "request" or "answer". Gives how often it has struck. */
    fail(how, step, requests) {
      const made = { how, step, requests, strikes: 0 };
      fault = made;
      return () => made.strikes;
    },
    /** Breaks the WebSockets that are open. A silent one stays so, as after a change of network. */
    failSockets(how) {
      for (const socket of sockets) how === "cut" ? socket.destroy() : socket.unpipe();
    },
    mend() {
      fault = undefined;
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
      server.closeAllConnections();
    },
  };
}
