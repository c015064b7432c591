// The models and services here are scripted. They take a Request and give a Response, so the same
// ones serve an engine in memory and, behind an HTTP server, one in workerd.

import type { Json } from "../util/json.ts";
import { type ModelBody, malformation, promptBytes, type WireMessage } from "./prompts.ts";
import { chunk, type ScriptedReply, sse } from "./responses.ts";

export type Handler = (request: Request) => Response | Promise<Response>;

/** A step is an answer, or a function of the request and its number that gives another step. */
export type Step<Sent, Answer> =
  Answer | ((request: Sent, number: number) => Step<Sent, Answer> | Promise<Step<Sent, Answer>>);

export type ModelStep = Step<ModelRequest, string | ScriptedReply | Response>;
export type ServiceStep = Step<ServiceRequest, Json | Response>;

export interface ModelRequest {
  url: string;
  headers: Headers;
  signal: AbortSignal;
  body: ModelBody;
  messages: WireMessage[];
  /** This holds the messages as JSON, so that a test can search them all at once. */
  prompt: string;
  offered: (string | undefined)[];
  results: WireMessage["content"][];
}

export interface ServiceRequest {
  url: string;
  method: string;
  headers: Headers;
  signal: AbortSignal;
  body: Json;
  key: string | null;
}

/** A model turns into its settings as JSON, so a test can put it straight into a config. */
export interface ScriptedModel {
  requests: ModelRequest[];
  tokens: number;
  toJSON(): Record<string, unknown>;
}

/** A service turns into its `config` as JSON, so a test can put it straight into a config. */
export interface ScriptedService {
  url: string;
  calls: ServiceRequest[];
  config: Record<string, unknown>;
  toJSON(): Record<string, unknown>;
}

export class World {
  /** The engine would catch a thrown error, so what is found wrong is kept here for the audit. */
  faults: string[] = [];
  origin = "https://world.test";
  readonly #handlers = new Map<string, Handler>();

  fetch = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    const [, name = ""] = url.pathname.split("/");
    const handler = url.origin === this.origin && this.#handlers.get(name);
    if (handler) return handler(request);
    this.faults.push(`a request to ${url}, which nothing serves`);
    throw new TypeError(`Nothing serves ${url}.`);
  };

  /** Serves a function from Request to Response, and returns its URL. */
  mount(handler: Handler): string {
    const name = String(this.#handlers.size);
    this.#handlers.set(name, handler);
    return `${this.origin}/${name}`;
  }

  /**
   * `script` is a list of replies, of which the last repeats, or a function of the request and its
   * number. A reply is text, `{text, calls, finish, outputTokens}`, a Response, or a function for one.
   */
  model(script: ModelStep | ModelStep[], settings: object = {}): ScriptedModel {
    const model: ScriptedModel = {
      requests: [],
      tokens: 0,
      toJSON: () => ({ baseUrl, model: "scripted", ...settings }),
    };
    const baseUrl = this.mount(async (raw) => {
      const body: ModelBody = await raw.json();
      const { messages = [], tools = [] } = body;
      const request: ModelRequest = {
        url: raw.url,
        headers: raw.headers,
        signal: raw.signal,
        body,
        messages,
        prompt: JSON.stringify(messages),
        offered: tools.map((tool) => tool.function?.name ?? tool.name),
        results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      };
      const fault = body.messages && malformation({ messages });
      if (fault) this.faults.push(`a provider would refuse a prompt with ${fault}`);
      const number = model.requests.push(request) - 1;
      const step = Array.isArray(script) ? script[Math.min(number, script.length - 1)] : script;
      const reply = await play(step, request, number);
      if (reply === undefined) throw new TypeError("The script gave no reply.");
      if (reply instanceof Response) return reply;
      const { content, usage } = completion(
        typeof reply === "string" ? { text: reply } : reply,
        body,
      );
      model.tokens += usage.total_tokens;
      return sse(content, { usage }, "[DONE]");
    });
    return model;
  }

  /** Serves an HTTP tool. `answer` is JSON, a Response, or a function of the request and its number. */
  service(answer: ServiceStep, settings: object = {}): ScriptedService {
    const calls: ServiceRequest[] = [];
    const url = this.mount(async (raw) => {
      const text = await raw.text();
      const { headers, method, signal } = raw;
      const body = headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
      const request: ServiceRequest = {
        url: raw.url,
        method,
        headers,
        signal,
        body,
        key: headers.get("idempotency-key"),
      };
      const result = await play(answer, request, calls.push(request) - 1);
      return result instanceof Response ? result : Response.json(result);
    });
    const config = { description: "A service.", effect: "read", http: { url }, ...settings };
    return { url, calls, config, toJSON: () => config };
  }
}

async function play<Sent, Answer>(
  step: Step<Sent, Answer>,
  request: Sent,
  number: number,
): Promise<Answer> {
  return isAnswer(step) ? step : play<Sent, Answer>(await step(request, number), request, number);
}

const isAnswer = <Sent, Answer>(step: Step<Sent, Answer>): step is Answer =>
  typeof step !== "function";

function completion(
  { text, calls = [], finish, outputTokens = 10 }: ScriptedReply,
  body: ModelBody,
) {
  const tool_calls = calls.map(({ name, args = {}, id }, index) => ({
    index,
    id: id ?? `call_${body.messages?.length}_${index}`,
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const prompt_tokens = Math.ceil(promptBytes(body) / 4);
  const completion_tokens = Math.min(outputTokens, body.max_tokens ?? Infinity);
  return {
    content: chunk(
      { content: text, tool_calls },
      finish ?? (calls.length > 0 ? "tool_calls" : "stop"),
    ),
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  };
}
