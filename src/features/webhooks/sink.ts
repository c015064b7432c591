import { createHmac } from "node:crypto";
import { holds } from "../../expr/expression.ts";
import { literal, render, renderText, splitTemplate } from "../../expr/template.ts";
import { withEnv } from "../../harness/boundary.ts";
import type { Env } from "../../harness/run-context.ts";
import { signed, signingFor } from "../../harness/signing.ts";
import { isFromEnv, renderFull } from "../../harness/url.ts";
import type { Event } from "../../run/events.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { taskKeyOf } from "../../task/journal/state.ts";
import { finalFailure, post, type Sender } from "../../task/outbox/post.ts";
import { isRealWork, type Sink } from "../../task/outbox/sink.ts";
import { present, shownTypeOf } from "../../task/views/events.ts";
import type { Json } from "../../util/json.ts";
import { error, type JsonObject, ok, type Result, toJson, unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { digest } from "../../util/text.ts";

/** One event for one of the `webhooks` of a config. */
interface Payload {
  seq: number;
  configVersion: string;
  index: number;
}

/** A webhook that can be sent without its task. `url`, `secret` and `headers` are still templates. */
export interface Webhook {
  id: string;
  user: string;
  url: string;
  /** The values of the event that `url` names, as `values[0]` and so on. */
  values?: Json[];
  secret: string | undefined;
  headers?: Record<string, string>;
  hosts: string[] | undefined;
  body: string;
}

/** A note has a type of its own, since a receiver of messages may pass them on to the customer. */
const webhookTypeOf = (event: Event): string =>
  event.message?.note ? "note.added" : shownTypeOf(event);

/** Posts events to the config's webhooks, signed as the Standard Webhooks specification says. */
export const webhook: Sink<Payload> = {
  isOutward: true,
  attempts: LIMITS.deliveryAttempts,

  receiverOf: ({ index }) => index,

  payloadsIn: ({ events, turns }, journal) =>
    (isRealWork(journal) ? events : []).flatMap((event) => {
      // One commit may end a turn and begin the next, under another config.
      const { configVersion = "" } =
        turns.find(({ last }) => event.seq <= last) ?? journal.state.current ?? {};
      return journal
        .configAt(configVersion)
        .webhooks.flatMap((hook, index) =>
          hook.events.some((type) => type === webhookTypeOf(event))
            ? { seq: event.seq, configVersion, index }
            : [],
        );
    }),

  // An unsent webhook moves to an object of its own, so that the task's id can be used again at once.
  handOver: {
    isPersonal: true,
    pack(payload, journal) {
      const prepared = prepareWebhook(payload, journal);
      return prepared.ok ? prepared.value : undefined;
    },
    deliver: (unsent: Webhook, host) => host.service("webhooks").adopt(unsent),
  },

  async deliver(payload, delivery) {
    const prepared = prepareWebhook(payload, delivery.journal);
    if (!prepared.ok) throw finalFailure(prepared.message);
    const { journal } = delivery;
    const deployed = {
      config: journal.configAt(payload.configVersion),
      features: journal.features,
    };
    if (prepared.value) await sendWebhook(prepared.value, deployed, delivery);
  },
};

/** Makes the request for an event. There is none if the webhook's `when` does not hold. */
function prepareWebhook(
  { seq, configVersion, index }: Payload,
  journal: JournalReader,
): Result<Webhook | undefined> {
  const { state } = journal;
  const { webhooks, hosts } = journal.configAt(configVersion);
  const hook = webhooks[index];
  const event = journal.event(seq);
  const shown = event && present(event, { role: "staff" }, journal);
  const type = hook?.events.find((each) => event && each === webhookTypeOf(event));
  if (!hook || !shown || !type) return ok(undefined);

  const { type: _shownType, at: timestamp, ...fields } = shown;
  const { id: taskId, agent, user, chat, traceId } = state;
  const metadata = state.metadata && journal.values.read(state.metadata);
  const data = { taskId, agent, user, chat, traceId, metadata, ...fields };
  const id = `msg_${digest(`${taskKeyOf(state)} ${seq} ${index}`)}`;
  const { url, secret, headers, when = "true" } = hook;
  const whole = toJson({ type, timestamp, data }) as JsonObject;
  // A condition often reads a field that only some of the listed events have.
  const isWanted = holds(when, whole);
  if (!isWanted.ok || !isWanted.value) return ok(undefined);
  const body = hook.body === undefined ? ok(whole) : render(hook.body, whole);
  if (!body.ok) return error(`webhooks.${index}.body cannot be filled in for ${type}.`);
  const address = withValuesApart(url, whole);
  if (!address.ok) return error(`webhooks.${index}.url cannot be filled in for ${type}.`);
  return ok({
    id,
    user,
    ...address.value,
    secret,
    headers,
    hosts,
    body: JSON.stringify(body.value),
  });
}

/** Reads what a URL needs of the event. Its secrets are filled in only as it is sent, so that they are never stored. */
function withValuesApart(
  template: string,
  event: JsonObject,
): Result<Pick<Webhook, "url" | "values">> {
  const parts = splitTemplate(template);
  if (!parts.ok) return parts;
  const values: Json[] = [];
  let url = "";
  for (const part of parts.value) {
    if ("text" in part) url += literal(part.text);
    else if (isFromEnv(part.expression)) url += `\${${part.expression}}`;
    else {
      const value = renderFull(`\${${part.expression}}`, event);
      if (!value.ok) return value;
      url += `\${values[${values.push(value.value) - 1}]}`;
    }
  }
  return ok({ url, values: unlessEmpty(values) });
}

export async function sendWebhook(
  { id, url, values, secret, headers: own, hosts, body }: Webhook,
  deployed: Parameters<typeof signingFor>[1],
  sender: Sender,
): Promise<void> {
  const signing = signed(await signingFor(own, deployed, sender.host));
  const { clock, env } = sender.host;
  const sentAt = String(Math.floor(clock.now() / 1000));
  const sign = (key: Buffer): string =>
    createHmac("sha256", key).update(`${id}.${sentAt}.${body}`).digest("base64");
  const headers = {
    ...own,
    "webhook-id": id,
    "webhook-timestamp": sentAt,
    ...(secret && { "webhook-signature": `v1,${sign(keyOf(secret, env))}` }),
  };
  return post(
    {
      target: { url, headers },
      scope: { values },
      body,
      hosts,
      signing,
      isFinal: (status) => status === 410,
    },
    sender,
  );
}

function keyOf(template: string, env: Env): Buffer {
  const secret = renderText(template, withEnv({}, env));
  if (!secret.ok) throw new Error(secret.message);
  const encoded = /^(?:whsec_)?([A-Za-z0-9+/]+=*)$/.exec(secret.value.trim())?.[1];
  if (!encoded) throw new Error("A webhook's secret must be whsec_ and then base64.");
  return Buffer.from(encoded, "base64");
}
