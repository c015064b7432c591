// Scripted models and services. They take a Request and give a Response, so the same ones serve an
// engine in memory and, through `listen`, one in workerd.

export const call = (name, args = {}, id = undefined) => ({ calls: [{ name, args, id }] });
export const never = () => new Promise(() => {});
export const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
export const promptBytes = ({ messages, tools = [] }) =>
  Buffer.byteLength(JSON.stringify([messages, tools]));

const frame = (data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;
const SSE = { headers: { "content-type": "text/event-stream" } };

export const sse = (...chunks) => new Response(chunks.map(frame).join(""), SSE);

/** A reply that a test writes piece by piece. */
export function liveReply() {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const write = (text) => void writer.write(new TextEncoder().encode(text)).catch(() => {});
  return {
    response: new Response(readable, SSE),
    write,
    say: (content) => write(frame(chunk({ content }))),
    cut: () => void writer.close().catch(() => {}),
    end() {
      write(frame(chunk({}, "stop")) + frame("[DONE]"));
      this.cut();
    },
  };
}

/** Why the strictest of providers would refuse these messages. */
export function malformation({ messages }) {
  const ids = new Set();
  let open = [];
  for (const [index, { role, content, tool_calls = [], tool_call_id }] of messages.entries()) {
    const previous = messages[index - 1]?.role ?? "system";
    if (content && !content.isWellFormed()) return "half a character";
    if (role === "tool") {
      if (open.shift() !== tool_call_id) return "a result that is not for the next open call";
      continue;
    }
    if (open.length > 0) return "a call with no result";
    if (role === "system" && index > 0) return "a late system message";
    if (role === "user" && /user|tool/.test(previous))
      return `a user message after a ${previous} one`;
    if (role === "assistant" && previous === "system") return "no user message first";
    open = tool_calls.map(({ id }) => id);
    for (const made of tool_calls) {
      if (!made.id || ids.has(made.id)) return "a blank or repeated call id";
      ids.add(made.id);
      JSON.parse(made.function.arguments);
    }
  }
  if (open.length > 0) return "a call with no result";
  return messages.at(-1).role === "assistant" ? "an assistant message last" : undefined;
}

export class World {
  /** What a script or a strict provider found wrong. A test fails if there is any. */
  faults = [];
  origin = "https://world.test";
  #handlers = [];

  fetch = async (input, init) => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    const handler = url.origin === this.origin && this.#handlers[url.pathname.split("/")[1]];
    if (!handler) this.faults.push(`a request to ${url}, which nothing serves`);
    return handler(request);
  };

  /** Serves a function from Request to Response, and returns its URL. */
  mount(handler) {
    return `${this.origin}/${this.#handlers.push(handler) - 1}`;
  }

  /**
   * `script` is a list of replies, of which the last repeats, or a function of the request and its
   * number. A reply is text, `{text, calls, finish, outputTokens}`, a Response, or a function for one.
   */
  model(script, settings = {}) {
    const model = {
      requests: [],
      tokens: 0,
      toJSON: () => ({ baseUrl, model: "scripted", ...settings }),
    };
    const baseUrl = this.mount(async (raw) => {
      const body = await raw.json();
      const { messages = [], tools = [] } = body;
      const request = {
        url: raw.url,
        headers: raw.headers,
        signal: raw.signal,
        body,
        messages,
        prompt: JSON.stringify(messages),
        offered: tools.map((tool) => tool.function?.name ?? tool.name),
        results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      };
      const fault = body.messages && malformation(body);
      if (fault) this.faults.push(`a provider would refuse a prompt with ${fault}`);
      const reply = await play(script, request, model.requests.push(request) - 1);
      if (reply instanceof Response) return reply;
      const chunks = completion(typeof reply === "string" ? { text: reply } : reply, body);
      model.tokens += chunks.at(-1).usage.total_tokens;
      return sse(...chunks, "[DONE]");
    });
    return model;
  }

  /** An HTTP tool. `answer` is JSON, a Response, or a function of the request and its number. */
  service(answer, settings = {}) {
    const calls = [];
    const url = this.mount(async (raw) => {
      const text = await raw.text();
      const { headers, method, signal } = raw;
      const body = headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
      const request = {
        url: raw.url,
        method,
        headers,
        signal,
        body,
        key: headers.get("idempotency-key"),
      };
      const result = await play([answer], request, calls.push(request) - 1);
      return result instanceof Response ? result : Response.json(result);
    });
    const config = { description: "A service.", effect: "read", http: { url }, ...settings };
    return { url, calls, config, toJSON: () => config };
  }
}

async function play(script, request, number) {
  const step = Array.isArray(script) ? script[Math.min(number, script.length - 1)] : script;
  return typeof step === "function" ? play([await step(request, number)], request, number) : step;
}

function completion({ text, calls = [], finish, outputTokens = 10 }, body) {
  const tool_calls = calls.map(({ name, args = {}, id }, index) => ({
    index,
    id: id ?? `call_${body.messages.length}_${index}`,
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const prompt_tokens = Math.ceil(promptBytes(body) / 4);
  const completion_tokens = Math.min(outputTokens, body.max_tokens ?? Infinity);
  return [
    chunk({ content: text, tool_calls }, finish ?? (calls.length > 0 ? "tool_calls" : "stop")),
    {
      usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
    },
  ];
}

/** A service's or a provider's error, as a step of a script. */
export const status =
  (code, body = {}, headers = {}) =>
  () =>
    Response.json(body, { status: code, headers });

/** A config with one public agent, `clerk`, that has all the given tools. */
export const clerk = (main, tools = {}, agent = {}) => ({
  models: { main },
  tools,
  agents: { clerk: { model: "main", public: true, tools: Object.keys(tools), ...agent } },
});

/** A `graphs` section with one public graph, `flow`, that starts at its first node. */
export const flow = (nodes, more = {}) => ({
  flow: { public: true, start: Object.keys(nodes)[0], nodes, ...more },
});
