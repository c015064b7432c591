import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Issue } from "../src/expr/checker.ts";
import type { Frame } from "../src/task/views/feed.ts";
import { asHeaderValue } from "../src/util/header.ts";
import { error, isObject, messageOf, ok, parseJson, type Result } from "../src/util/json.ts";
import { readVariables } from "./files.ts";
import { fail, note, orFail } from "./output.ts";

const DEFAULT_URL = "http://localhost:8787";
const RECONNECT_MS = 3000;
const BUSY_RETRIES = 5;
/** A longer Retry-After is reported, since a silent command looks hung. */
const LONGEST_WAIT_SECONDS = 60;

export interface Connection {
  url?: string;
  key?: string;
}

export interface Sending {
  body?: unknown;
  query?: Record<string, string | number | undefined>;
  /** Acts for this user, with `Troika-User`. */
  user?: string;
  headers?: Record<string, string>;
}

type Method = "GET" | "POST" | "PUT" | "DELETE";

/** Adds the options that `connect` takes. */
export const withConnection = (command: Command): Command =>
  command
    .option("--url <url>", `the Worker (default: TROIKA_URL, or ${DEFAULT_URL})`)
    .option("--key <key>", "a token or the admin key (default: TROIKA_TOKEN, or TROIKA_ADMIN_KEY)");

/** Options come first, then the environment, then `.dev.vars`. */
export function connect(options: Connection): Client {
  const { env } = process;
  const local = readVariables(".dev.vars");
  const address = options.url || env.TROIKA_URL || local.TROIKA_URL || DEFAULT_URL;
  if (!/^https?:\/\//.test(address) || !URL.canParse(address))
    fail(`"${address}" is not an http or https URL.`);
  const given = options.key || env.TROIKA_TOKEN || env.TROIKA_ADMIN_KEY;
  const key = given || local.TROIKA_TOKEN || local.TROIKA_ADMIN_KEY;
  if (!key)
    fail("No key. Give --key, or set TROIKA_TOKEN or TROIKA_ADMIN_KEY, here or in .dev.vars.");
  if (/[^ -~]/.test(key)) fail("The key has a line break or a character that is not ASCII.");
  return new Client(address, key);
}

/** Paths are given without `/v1/`, as in `tasks/ID/trace`. */
export class Client {
  readonly url: string;
  readonly #key: string;

  constructor(url: string, key: string) {
    this.url = url.replace(/\/+$/, "");
    this.#key = key;
  }

  async request<T>(method: Method, path: string, sending: Sending = {}): Promise<Result<T>> {
    const response = await this.#send(method, path, sending);
    if (!response.ok) return response;
    const body = parseJson((await response.value.text()) || "null");
    return body.ok ? ok(body.value as T) : error(`${this.url} did not answer JSON. Is it Troika?`);
  }

  /** A task's events after a `seq`, and its live text, until the stream closes. */
  async *events(taskId: string, after: number): AsyncGenerator<Frame["data"]> {
    const sending = { query: { after }, headers: { accept: "text/event-stream" } };
    const { body } = orFail(await this.#send("GET", `tasks/${taskId}/events`, sending));
    const frames = body
      ?.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    try {
      for await (const { data } of frames ?? []) yield JSON.parse(data);
    } catch {
      fail(`The connection was lost. The task ${taskId} goes on.`);
    }
  }

  /**
   * Resolves once a task has an event after a `seq`, or at the signal. A stream would end while the task
   * rests, so this listens on its socket, and connects again for as long as the deployment is away.
   */
  async news(taskId: string, after: number, signal: AbortSignal): Promise<void> {
    const address = `${this.url.replace(/^http/, "ws")}/v1/tasks/${taskId}/socket?after=${after}`;
    while (!signal.aborted) {
      const made = await this.request<{ token: string }>("POST", `tasks/${taskId}/socket-tokens`);
      if (made.ok && !signal.aborted) {
        const socket = new WebSocket(address, ["troika", `bearer.${made.value.token}`]);
        if (await hears(socket, signal)) return;
      }
      await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
    }
  }

  /** The text of a long answer, as it comes. */
  async *download(path: string): AsyncGenerator<string> {
    const { body } = orFail(await this.#send("GET", path, {}));
    try {
      yield* body?.pipeThrough(new TextDecoderStream()) ?? [];
    } catch {
      fail("The connection was lost.");
    }
  }

  async #send(method: Method, path: string, sending: Sending): Promise<Result<Response>> {
    const { body, query = {}, user } = sending;
    const url = new URL(`${this.url}/v1/${path}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    if (/\p{Cc}/u.test(user ?? "")) return error("A user's id cannot hold a control character.");
    const headers = {
      authorization: `Bearer ${this.#key}`,
      "content-type": "application/json",
      ...(user === undefined ? {} : { "troika-user": asHeaderValue(user) }),
      ...sending.headers,
    };
    for (let retries = 0; ; retries++) {
      let response: Response;
      try {
        response = await fetch(url, { method, headers, body: JSON.stringify(body) });
      } catch (thrown) {
        const { code, message } = ((thrown as Error).cause ?? thrown) as NodeJS.ErrnoException;
        return error(`Cannot reach ${this.url}: ${code ?? message ?? messageOf(thrown)}.`);
      }
      if (response.ok) return ok(response);
      const seconds = Number(response.headers.get("retry-after") ?? 1);
      const mayRetry = retries < BUSY_RETRIES && seconds <= LONGEST_WAIT_SECONDS;
      if (response.status !== 429 || !mayRetry) return error(await this.#refusalOf(response));
      await response.body?.cancel();
      note(`Too many requests. Trying again in ${seconds} s.`);
      await sleep(seconds * 1000);
    }
  }

  async #refusalOf(response: Response): Promise<string> {
    const body = parseJson(await response.text());
    const refusal = body.ok && isObject(body.value) ? body.value.error : undefined;
    if (!isObject(refusal))
      return `${this.url} answered ${response.status}. Is it Troika? The URL needs the prefix under which it is mounted, if any, and no /v1.`;
    const issues = (refusal.issues ?? []) as unknown as Issue[];
    const details = (issues.length > 3 ? issues : [])
      .map(({ path, message }) => `\n  ${path}: ${message}`)
      .join("");
    return `${refusal.message} (${response.status})${details}`;
  }
}

/** Whether a frame comes before the socket closes. It is closed in either case. */
function hears(socket: WebSocket, signal: AbortSignal): Promise<boolean> {
  return new Promise<boolean>((resolve) => {
    // workerd is slow to finish closing a socket on which nothing was ever sent.
    socket.addEventListener("open", () => socket.send("hello"));
    socket.addEventListener("message", () => resolve(true));
    socket.addEventListener("close", () => resolve(false));
    socket.addEventListener("error", () => resolve(false));
    signal.addEventListener("abort", () => resolve(false));
  }).finally(() => socket.close());
}
