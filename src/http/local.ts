import type { ShownMessage } from "../api/message.ts";
import type { Summary } from "../api/task.ts";
import type { Env } from "../harness/run-context.ts";
import type { Caller, Refusal } from "../task/access.ts";
import type { Json, JsonObject } from "../util/json.ts";
import type { App } from "./api.ts";
import { ADMIN, grantSchema } from "./auth.ts";
import { markLocal } from "./local-request.ts";

/** The user to act for, with what a token would grant them. */
export interface Identity {
  user: string;
  role?: "user" | "staff";
  permissions?: string[];
  claims?: JsonObject;
}

interface Waiting {
  /** Holds the answer for up to this long, which is 60 at most, while the task is queued or running. */
  waitSeconds?: number;
}

interface Repeatable extends Waiting {
  /** A request that is repeated with the same key takes effect once. Give it a queue message's id. */
  idempotencyKey?: string;
}

/** Each method does what its route does, and throws a `RequestError` where that would refuse. */
export interface Tasks {
  start(
    task: { agent: string; input: Json; context?: Json; metadata?: JsonObject },
    options?: Repeatable,
  ): Promise<Summary>;
  get(id: string, options?: Waiting): Promise<Summary>;
  messages(id: string): Promise<ShownMessage[]>;
  send(
    id: string,
    message: { input: Json; context?: Json; ifBusy?: "queue" | "interrupt" | "reject" },
    options?: Repeatable,
  ): Promise<Summary>;
  answer(
    id: string,
    askId: string,
    answer: { decision: string; value?: Json; note?: string },
    options?: Waiting,
  ): Promise<Summary>;
  cancel(id: string, options?: Waiting): Promise<Summary>;
}

/** A refusal, with the HTTP status and the code that its route would have answered. */
export class RequestError extends Error {
  override readonly name = "RequestError";
  readonly status: number;
  readonly code: string;

  constructor(status: number, { code, message }: Refusal["error"]) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function localTasks(app: App, env: Env, identity?: Identity): Tasks {
  const caller = identity ? callerFor(identity) : ADMIN;

  async function request<Answer>(
    path: string[],
    body?: object,
    { waitSeconds, idempotencyKey }: Repeatable = {},
  ): Promise<Answer> {
    const url = new URL(["http://local/v1/tasks", ...path.map(encodeURIComponent)].join("/"));
    if (waitSeconds !== undefined) url.searchParams.set("wait", String(waitSeconds));
    const headers = new Headers({ "content-type": "application/json" });
    if (idempotencyKey !== undefined) headers.set("idempotency-key", idempotencyKey);
    const sent = new Request(url, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    const response = await app.fetch(markLocal(sent, caller), env);
    if (response.ok) return response.json();
    throw new RequestError(response.status, (await response.json<Refusal>()).error);
  }

  return {
    start: (task, options) => request([], task, options),
    get: (id, options) => request([taskId(id)], undefined, options),
    messages: async (id) =>
      (await request<{ messages: ShownMessage[] }>([taskId(id), "messages"])).messages,
    send: (id, message, options) => request([taskId(id), "messages"], message, options),
    answer: (id, askId, answer, options) => request([taskId(id), "asks", askId], answer, options),
    cancel: (id, options) => request([taskId(id), "cancel"], {}, options),
  };
}

/** An id that is empty, or only dots, would lead to another route. No task has such an id. */
const taskId = (id: string): string => (/^\w+$/.test(id) ? id : "unknown");

function callerFor(identity: Identity): Caller {
  const grant = grantSchema.omit({ secrets: true, ttlSeconds: true }).safeParse(identity);
  if (grant.error) {
    const issues = grant.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
    throw new RequestError(400, { code: "invalid", message: issues.join("; ") });
  }
  const { user: id, ...rights } = grant.data;
  return { id, ...rights };
}
