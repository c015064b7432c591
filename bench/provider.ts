// A model and a tool on loopback, in a thread of their own. The user's message says what to do:
// `rounds=N` calls the tool N times before it answers, `wait=MS` delays each reply, and `hang`
// never gives the answer.
import { once } from "node:events";
import { createServer } from "node:http";
import { isMainThread, parentPort, Worker } from "node:worker_threads";

export const TOOL = {
  name: "look",
  description: "Reads a page.",
  parameters: { type: "object", properties: { page: { type: "number" } }, required: ["page"] },
};

/** `stats` gives how many requests are hanging, the size of the last, and how many connections were opened. */
export async function provider() {
  const thread = new Worker(import.meta.filename);
  const [origin] = await once(thread, "message");
  const stats = async () => (await fetch(`${origin}/stats`)).json();
  return { origin, stats, [Symbol.asyncDispose]: () => thread.terminate() };
}

/** Nothing is compacted or stopped, so that Troika sends all that the others do. */
export const configFor = ({ origin }, context = { maxTokens: 200_000 }) => ({
  models: { main: { baseUrl: origin, model: "m", contextTokens: 1_000_000 } },
  tools: {
    look: {
      description: TOOL.description,
      parameters: TOOL.parameters,
      effect: "read",
      http: { url: `${origin}/tool` },
    },
  },
  agents: {
    clerk: { model: "main", tools: ["look"], context, limits: { rounds: 1000, tokens: 1e9 } },
  },
});

/** 1 kB of words that differ from page to page. */
function pageText(page) {
  let state = page + 1;
  const letter = () => {
    state = (state * 48_271) % 2_147_483_647;
    return "etaoinshrdlucm   "[state % 17];
  };
  return Array.from({ length: 1000 }, letter).join("");
}

function reply({ messages, stream }) {
  const page = messages.filter(({ role }) => role === "tool").length;
  const asked = messages.findLast(({ role }) => role === "user").content;
  const isDone = page >= Number(/rounds=(\d+)/.exec(asked)?.[1] ?? 0);
  const call = {
    index: 0,
    id: `call_${page}`,
    type: "function",
    function: { name: TOOL.name, arguments: `{"page":${page}}` },
  };
  const message = {
    role: "assistant",
    ...(isDone ? { content: "Done." } : { content: null, tool_calls: [call] }),
  };
  const choice = {
    index: 0,
    [stream ? "delta" : "message"]: message,
    finish_reason: isDone ? "stop" : "tool_calls",
  };
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  const json = JSON.stringify({
    id: `reply_${page}`,
    created: 0,
    model: "m",
    choices: [choice],
    usage,
  });
  return {
    waitMs:
      isDone && asked.includes("hang") ? Infinity : Number(/wait=(\d+)/.exec(asked)?.[1] ?? 0),
    type: stream ? "text/event-stream" : "application/json",
    text: stream ? `data: ${json}\n\ndata: [DONE]\n\n` : json,
  };
}

if (!isMainThread) {
  const stats = { hanging: 0, requestBytes: 0, connections: 0 };
  const server = createServer(async (request, response) => {
    const send = ({ type = "application/json", text }) =>
      response
        .writeHead(200, { "content-type": type, "content-length": Buffer.byteLength(text) })
        .end(text);
    if (request.url === "/stats") return send({ text: JSON.stringify(stats) });
    const bytes = Buffer.concat(await request.toArray());
    const body = JSON.parse(bytes);
    if (request.url === "/tool")
      return send({ text: JSON.stringify({ text: pageText(body.page) }) });

    const { waitMs, ...answer } = reply(body);
    stats.requestBytes = bytes.length;
    if (waitMs === Infinity) stats.hanging++;
    else if (waitMs > 0) setTimeout(send, waitMs, answer);
    else send(answer);
  });
  server.on("connection", () => stats.connections++);
  server.keepAliveTimeout = 600_000;
  server.listen(0, "127.0.0.1", 4096, () =>
    parentPort.postMessage(`http://127.0.0.1:${server.address().port}`),
  );
}
