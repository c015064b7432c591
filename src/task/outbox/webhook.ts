import { createHmac } from "node:crypto";
import { renderText } from "../../expr/template.ts";
import { withEnv } from "../../harness/boundary.ts";
import type { Env } from "../../harness/run-context.ts";
import { LIMITS } from "../../util/limits.ts";
import { digest } from "../../util/text.ts";
import type { JournalReader } from "../journal/reader.ts";
import { taskKeyOf } from "../journal/state.ts";
import { present, shownTypeOf } from "../views/events.ts";
import { post, type Sender } from "./post.ts";
import { isRealWork, type Sink } from "./sink.ts";

/** One event for one of the `webhooks` of a config. */
interface Payload {
  seq: number;
  configVersion: string;
  index: number;
}

/** A webhook that can be sent without its task. `url` and `secret` are still templates over `env`. */
export interface Webhook {
  id: string;
  user: string;
  url: string;
  secret: string;
  hosts: string[] | undefined;
  body: string;
}

/** Posts events to the config's webhooks, signed as the Standard Webhooks specification says. */
export const webhook: Sink<Payload> = {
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
          hook.events.some((type) => type === shownTypeOf(event))
            ? { seq: event.seq, configVersion, index }
            : [],
        );
    }),

  async deliver(payload, delivery) {
    const prepared = prepareWebhook(payload, delivery.journal);
    if (prepared) await sendWebhook(prepared, delivery);
  },
};

export function prepareWebhook(
  { seq, configVersion, index }: Payload,
  journal: JournalReader,
): Webhook | undefined {
  const { state, values } = journal;
  const { webhooks, hosts } = journal.configAt(configVersion);
  const hook = webhooks[index];
  const event = journal.event(seq);
  const shown = event && present(event, { role: "staff" }, journal);
  if (!hook || !shown) return undefined;

  const { type, at: timestamp, ...fields } = shown;
  const { id: taskId, agent, user, chat, traceId } = state;
  const metadata = state.metadata && values.read(state.metadata);
  const data = { taskId, agent, user, chat, traceId, metadata, ...fields };
  const id = `msg_${digest(`${taskKeyOf(state)} ${seq} ${index}`)}`;
  const { url, secret } = hook;
  return { id, user, url, secret, hosts, body: JSON.stringify({ type, timestamp, data }) };
}

export function sendWebhook(
  { id, url, secret, hosts, body }: Webhook,
  sender: Sender,
): Promise<void> {
  const { clock, env } = sender.host;
  const sentAt = String(Math.floor(clock.now() / 1000));
  const signature = createHmac("sha256", keyOf(secret, env))
    .update(`${id}.${sentAt}.${body}`)
    .digest("base64");
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": sentAt,
    "webhook-signature": `v1,${signature}`,
  };
  return post(
    { target: { url, headers }, body, hosts, isFinal: (status) => status === 410 },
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
