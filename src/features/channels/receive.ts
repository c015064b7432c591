// The Worker's side of a channel: it works out whose an event is, and hands it to that task.

import type { Config } from "../../config/schema.ts";
import type { Upload } from "../../conversation/file.ts";
import type { Deployment } from "../../durable/deployment.ts";
import { retrying, taskOf } from "../../durable/stubs.ts";
import type { Redaction } from "../../harness/config.ts";
import { redactText } from "../../harness/redact.ts";
import type { Env } from "../../harness/run-context.ts";
import type { App, Requester } from "../../http/api.ts";
import { route } from "../../http/api.ts";
import { userIdSchema } from "../../http/auth.ts";
import { readBytes } from "../../http/body.ts";
import { Refused, reject, unlessRefused } from "../../http/errors.ts";
import { uploadOf } from "../../http/file-check.ts";
import { baseUrlOf } from "../../http/mount.ts";
import { randomId, requireUserRate } from "../../http/tasks.ts";
import { requireRoomForVisitor } from "../../http/visitor-storage.ts";
import type { Caller } from "../../task/access.ts";
import { isRefusal, VISITOR } from "../../task/access.ts";
import { catching, messageOf, unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, digest, jsonBytes, paragraphs } from "../../util/text.ts";
import type { OpenChannel } from "./config.ts";
import { openChannel, outsideOf, typesOf } from "./config.ts";
import type { Arrival } from "./take.ts";
import { unreadFile } from "./take.ts";
import type { ChannelEvent, ReceivedFile } from "./type.ts";

/** What an event has come in. */
export interface Reception {
  channel: OpenChannel;
  env: Env;
  deployment: Deployment;
  /** The address at which the request reached Troika. A mail has none. */
  origin: string;
}

/** A thread is one task, unless another user comes to write in it, or another `agent` must take the place of its own. */
export function identityOf(
  name: string,
  { thread, user }: Pick<ChannelEvent, "thread" | "user">,
  agent = "",
): { taskId: string; user: string } {
  const verified = userIdSchema.safeParse(user).data;
  const key = JSON.stringify([name, thread, verified]);
  return {
    taskId: digest(`channel ${key}${agent}`),
    user: verified ?? VISITOR + digest(`visitor ${key}`),
  };
}

/** Stores an event, or throws the reason why it could not. `known` is a thread that the event has named by a token. */
export async function receive(
  event: ChannelEvent,
  reception: Reception,
  known?: { taskId: string; user: string; repliesTo: number },
  { taskId, user } = known ?? identityOf(reception.channel.name, event),
): Promise<void> {
  const { channel, env, deployment, origin } = reception;
  const { pinned, config } = await deployment.current(env);
  const caller = senderOf(user, event, config);
  const { isDesk, maxTextLength } = channel.type;
  const arrival = {
    ...maskedAndChecked(event, channel.agent, config),
    repliesTo: known?.repliesTo,
  };
  const taking = {
    arrival,
    destination: { name: channel.name, isDesk, maxTextLength },
    config: pinned,
  };

  if (event.type === "message") {
    // A blocked user's message is dropped. A refusal would only have their platform send it again.
    if (await isBlocked({ env, deployment, caller }, event.contact)) return;
    await requireUserRate({ env, deployment, caller }, taskId);
    await requireRoomForVisitor({ env, deployment, caller }, taskId, arrival);
  }
  // A conversation that has been staff's from its start is none of Troika's.
  const mayBegin =
    (event.type === "message" || event.type === "reply") &&
    (event.status ?? "agent") === "agent" &&
    !known;
  const start = mayBegin && {
    id: taskId,
    agent: channel.agent,
    traceId: randomId(),
    origin: origin || (config.publicUrl ?? (await deployment.lastBaseUrl(env))),
    config: pinned,
  };
  const result = await retrying(() =>
    start
      ? taskOf(env, taskId).performOrBegin("takeArrival", caller, taking, start)
      : taskOf(env, taskId).perform("takeArrival", caller, taking),
  );
  if (!isRefusal(result)) {
    if (!result.isRetired) return unlessRefused(result.refused);
    return receive(event, reception, undefined, identityOf(channel.name, event, channel.agent));
  }
  if (result.status !== 404) throw new Refused(result);
  if (mayBegin || known) reject("unavailable", "The thread's task is being deleted. Try again.");
  // A visitor may sign in while staff have their conversation, which is then still the visitor's task.
  if (event.user) await receive({ ...event, user: undefined }, reception);
}

/** Each mail begins a thread with a visitor of its own, so staff can also block the address or number that is written from. */
export async function isBlocked(
  { env, deployment, caller }: Requester,
  contact?: string,
): Promise<boolean> {
  const ids = [caller.id, ...(contact && caller.id.startsWith(VISITOR) ? [contact] : [])];
  const refusals = await Promise.all(ids.map((id) => deployment.refuse({ ...caller, id }, env)));
  // While a backup is being restored, the platform must send the message again.
  unlessRefused(refusals.find((refusal) => refusal?.error.code === "unavailable"));
  return refusals.some(Boolean);
}

function senderOf(id: string, event: ChannelEvent, { visitors }: Config): Caller {
  // What is remembered of a visitor goes when a token of theirs would have ended.
  const expiresAt =
    visitors && id.startsWith(VISITOR) ? Date.now() + visitors.ttlSeconds * 1000 : undefined;
  return {
    id,
    role: "user",
    permissions: [],
    claims: (event.type === "message" && event.claims) || {},
    expiresAt,
  };
}

function maskedAndChecked(event: ChannelEvent, agent: string, config: Config): Arrival {
  if (event.type === "status") return event;
  if (event.type !== "message") return { ...event, files: undefined, ...checked(event, []) };
  const { text, files } = checked(event, config.redactInput);
  const original = event.original && redactText(event.original, [], config.redactInput);
  if (!files || (config.agents[agent] ?? config.graphs[agent])?.files)
    return { ...event, text, files, original };
  const named = files.map(
    ({ name }) => `[The attached file ${JSON.stringify(name)} was passed to staff.]`,
  );
  return {
    ...event,
    text: paragraphs(text, ...named),
    files: undefined,
    filesForStaff: files,
    original,
  };
}

/** Masks the words, and checks the files. A message is worth more than its files, so one that cannot be taken is only named. */
export function checked(
  { text, files = [] }: { text: string; files?: ReceivedFile[] },
  rules: Redaction[],
): { text: string; files?: Upload[] } {
  if (jsonBytes(text) > LIMITS.requestBytes) reject("too_large", "Its text is over 1 MiB.");
  const uploads: Upload[] = [];
  const unread: string[] = [];
  let room = LIMITS.uploadBytes;
  for (const { data, ...file } of files) {
    const fits = data && data.length <= room && uploads.length < LIMITS.messageFiles;
    const upload = fits
      ? catching(() => uploadOf(file, Buffer.from(data).toString("base64"), rules))
      : undefined;
    if (upload?.ok) {
      uploads.push(upload.value);
      room -= upload.value.bytes;
    } else unread.push(unreadFile(clip(file.name, 100)));
  }
  return {
    text: redactText(paragraphs(text, ...unread), [], rules).toWellFormed(),
    files: unlessEmpty(uploads),
  };
}

export function webhookRoutes(app: App): void {
  route(app, {
    on: "POST /v1/channels/{name}",
    summary:
      "Takes a channel's webhook, which the channel verifies. It answers once that is stored",
    isOpen: true,
    status: 204,
    async handle({ c, env, deployment, params: { name = "" } }) {
      const { config } = await deployment.current(env);
      if (!typesOf(config)[config.channels[name]?.type ?? ""]?.receive)
        reject("not_found", "There is no such channel.");
      const opened = openChannel(name, config, outsideOf(env, deployment));
      if (!opened.ok) reject("internal", "The channel is not set up. Run troika doctor.");
      const channel = opened.value;
      const request = new Request(c.req.url, {
        method: "POST",
        headers: c.req.raw.headers,
        body: await readBytes(c),
      });
      const events = await channel.type.receive?.(request, channel.context);
      if (!events) reject("unauthorized", "The request could not be verified.");
      for (const event of events)
        await receive(event, { channel, env, deployment, origin: baseUrlOf(c) }).catch(asRetryable);
      return undefined;
    },
  });
}

/** Some platforms send a webhook again after a 500, and not after a 503. */
function asRetryable(thrown: unknown): never {
  if (thrown instanceof Refused && thrown.refusal.status < 500) throw thrown;
  console.error(JSON.stringify({ event: "channel.failed", error: messageOf(thrown) }));
  return reject("internal", "It could not be stored. Send it again.");
}
