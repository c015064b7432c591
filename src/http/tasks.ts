import { z } from "zod";
import type { Summary } from "../api/task.ts";
import type { Config } from "../config/schema.ts";
import type { Upload } from "../conversation/file.ts";
import { retrying, taskOf, usersGateOf } from "../durable/stubs.ts";
import type { FeedRequest, TaskStub } from "../durable/task.ts";
import { suggest } from "../expr/checker.ts";
import { jsonValue } from "../expr/schema.ts";
import type { Env } from "../harness/run-context.ts";
import { type Caller, isStaff, mayStart, NO_TASK, type Refusal } from "../task/access.ts";
import { hashOf } from "../task/chat/request.ts";
import type { Start } from "../task/commands/create.ts";
import type { Idempotency } from "../task/commands/idempotency.ts";
import { canonical } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { digest, jsonBytes } from "../util/text.ts";
import type { ApiRequest, Requester } from "./api.ts";
import { Refused, reject, unlessRefused } from "./errors.ts";
import { baseUrlOf } from "./mount.ts";

// What the native routes and the chat protocols both need in order to reach a task.

export const waitSchema = z.object({
  wait: z.coerce
    .number()
    .min(0)
    .max(60)
    .optional()
    .describe("Seconds to hold the answer while the task is queued or running."),
});

export const contextSchema = jsonValue
  .refine(
    (value) => jsonBytes(value) <= LIMITS.contextBytes,
    `must be at most ${LIMITS.contextBytes / 1024} KiB of JSON`,
  )
  .optional()
  .describe("Data from the user's page, which the model gets with this message.");

export const seqSchema = z.coerce.number().int().nonnegative();

export const randomId = (): string => crypto.randomUUID().replaceAll("-", "");

/** The id of the task in the URL. A malformed one is refused here, and wakes no object. */
export function taskIdIn({ params: { id = "" } }: ApiRequest): string {
  if (!/^[0-9a-f]{32}$/.test(id)) throw new Refused(NO_TASK);
  return id;
}

export const taskIn = (request: ApiRequest): TaskStub => taskOf(request.env, taskIdIn(request));

export const startable = (caller: Caller, config: Config): string[] =>
  Object.entries({ ...config.agents, ...config.graphs })
    .filter(([, entry]) => mayStart(caller, entry, config))
    .map(([name]) => name);

export function requireAgent(name: string, caller: Caller, config: Config): void {
  const names = startable(caller, config);
  if (!names.includes(name))
    reject("not_found", `There is no agent "${name}".${suggest(name, names)}`);
}

/** Counts a start or a message against its user's allowance. `taskId` is that of a task which it may begin. */
export async function requireUserRate(
  { env, deployment, caller }: Requester,
  taskId?: string,
): Promise<void> {
  if (caller.role === "staff" && taskId) await noteTask(env, caller.id, taskId);
  if (isStaff(caller)) return;
  const { perMinute } = (await deployment.current(env)).config.userRate;
  unlessRefused(
    await retrying(() =>
      usersGateOf(env, caller.id).admit(caller.id, perMinute, undefined, taskId),
    ),
  );
}

/** Notes a task that is about to begin, so that erasing its user cannot miss it. */
export const noteTask = (env: Env, user: string, taskId: string): Promise<void> =>
  retrying(() => usersGateOf(env, user).addTask(user, "own", taskId));

export function idempotencyOf(
  { c }: ApiRequest,
  body: unknown,
  files?: Upload[],
): Idempotency | undefined {
  const key = c.req.header("idempotency-key");
  return key ? { key: digest(key), hash: hashOf({ text: canonical(body), files }) } : undefined;
}

/** The parts of a start that come from the request's headers. */
export function arrivalOf({ c }: ApiRequest): Pick<Start, "traceId" | "parentSpan" | "origin"> {
  const given = /^[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}/.exec(
    c.req.header("traceparent") ?? "",
  );
  return {
    traceId: given?.[1] ?? randomId(),
    parentSpan: given?.[2],
    origin: baseUrlOf(c),
  };
}

/** A local request has no URL that says where services can call back, so an earlier request's is used. */
export async function lastKnownBaseUrl(
  { env, deployment }: ApiRequest,
  { publicUrl, catalog }: Config,
): Promise<string> {
  const known = publicUrl ?? (await deployment.lastBaseUrl(env));
  if (known || !Object.values(catalog).some((tool) => tool.callback)) return known;
  return reject(
    "unavailable",
    "A tool has callbacks, and the Worker's address is not known. Set publicUrl.",
  );
}

/** Opens one of a task's streams. */
export async function streamFrom(
  task: TaskStub,
  feed: FeedRequest,
): Promise<Response & { body: ReadableStream<Uint8Array> }> {
  const response = await task.fetch(
    new Request("https://task/", { method: "POST", body: JSON.stringify(feed) }),
  );
  if (!response.ok || !response.body) throw new Refused(await response.json());
  return response as Awaited<ReturnType<typeof streamFrom>>;
}

/** Sends something to a task, and heeds `?wait`. Files are let go before the wait, which may be long. */
export async function sendAndWait(
  { env, caller, query, uploads }: ApiRequest<unknown, { wait?: number }>,
  send: (waitSeconds?: number) => Promise<Summary | Refusal>,
): Promise<Summary | Refusal> {
  if (uploads.isEmpty) return send(query.wait);
  const { id } = unlessRefused(await send());
  uploads.release();
  return retrying(() => taskOf(env, id).get(caller, query.wait));
}

export const pageSchema = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(100),
  cursor: z
    .string()
    .regex(/^(\d+_\w+)?$/, "must be the cursor of an earlier page")
    .optional(),
});
