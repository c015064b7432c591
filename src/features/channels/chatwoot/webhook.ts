import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { digest, paragraphs } from "../../../util/text.ts";
import type { ChannelEvent, DeskStatus } from "../type.ts";
import { attachmentSchema, downloadAll, placeIn } from "./attachments.ts";
import type { ChatwootContext, Conversation } from "./index.ts";

const OLDEST_SIGNATURE_MS = 5 * 60_000;

const STATUSES: Record<string, DeskStatus> = {
  pending: "agent",
  open: "staff",
  snoozed: "staff",
  resolved: "closed",
};

const idSchema = z.object({ id: z.int() });
const maybeText = z.string().nullish().catch(undefined);

const conversationSchema = z.object({
  id: z.int(),
  status: z.string(),
  account: idSchema.nullish(),
  account_id: z.int().nullish(),
  messages: z.array(z.object({ account_id: z.int().nullish() })).catch([]),
  updated_at: z.number().optional().catch(undefined),
  meta: z.object({
    hmac_verified: z.boolean().nullish(),
    sender: z.object({ identifier: maybeText, email: maybeText, phone_number: maybeText }),
  }),
  changed_attributes: z
    .array(z.object({ status: z.object({ current_value: z.unknown() }).optional() }))
    .catch([]),
});

const messageSchema = z.object({
  id: z.int(),
  content: maybeText,
  message_type: z.string(),
  private: z.boolean().nullish(),
  created_at: z.union([z.string(), z.number()]).nullish(),
  sender: z.object({ id: z.int().nullish(), name: maybeText, type: maybeText }).nullish(),
  attachments: z.array(attachmentSchema).nullish(),
  account: idSchema,
  conversation: conversationSchema,
});

type Events = ChannelEvent<Conversation>[];

export async function receiveWebhook(
  request: Request,
  context: ChatwootContext,
): Promise<Events | undefined> {
  const body = Buffer.from(await request.arrayBuffer());
  if (!isSigned(body, request.headers, context)) return undefined;
  const payload = JSON.parse(body.toString());
  if (payload.event === "message_created")
    return eventsOfMessage(messageSchema.parse(payload), context);
  return /^conversation_/.test(payload.event) ? eventsOfChange(payload, context) : [];
}

function isSigned(body: Buffer, headers: Headers, { settings, now }: ChatwootContext): boolean {
  const timestamp = headers.get("x-chatwoot-timestamp") ?? "";
  const expected = createHmac("sha256", settings.secret)
    .update(`${timestamp}.`)
    .update(body)
    .digest("hex");
  const given = headers.get("x-chatwoot-signature") ?? "";
  const isRecent = Math.abs(now() - Number(timestamp) * 1000) <= OLDEST_SIGNATURE_MS;
  return (
    isRecent &&
    timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(`sha256=${expected}`)))
  );
}

/** A visitor can set a contact's identifier and attributes, so only Chatwoot's own `hmac_verified` proves anything. */
function threadOf(
  { id, meta }: z.infer<typeof conversationSchema>,
  account: number,
): Pick<Events[number], "thread" | "address" | "user" | "contact"> {
  const { identifier, email, phone_number: phone } = meta.sender;
  return {
    thread: `${account}/${id}`,
    address: { account, conversation: id },
    user: (meta.hmac_verified && identifier) || undefined,
    contact: email || phone || undefined,
  };
}

async function eventsOfMessage(
  message: z.infer<typeof messageSchema>,
  context: ChatwootContext,
): Promise<Events> {
  const {
    id,
    content,
    message_type: direction,
    sender,
    conversation,
    created_at: createdAt,
  } = message;
  const isCustomers = direction === "incoming" && !message.private;
  // The bot's own messages come back too, as do Chatwoot's greetings and automations.
  const isPersons = direction === "outgoing" && sender?.type === "user";
  if (!isCustomers && !isPersons) return [];
  const files = await downloadAll(message.attachments ?? [], context);
  const text = paragraphs(content ?? "", ...(message.attachments ?? []).map(placeIn));
  if (!text.trim() && files.length === 0) return [];
  const sentAt = typeof createdAt === "number" ? createdAt * 1000 : Date.parse(createdAt ?? "");
  const words = {
    ...threadOf(conversation, message.account.id),
    id: String(id),
    text,
    files,
    sentAt: sentAt || undefined,
    status: STATUSES[conversation.status],
  };
  if (isCustomers) return [{ type: "message", ...words }];
  return [
    {
      type: message.private ? "note" : "reply",
      ...words,
      by: String(sender?.id),
      name: sender?.name ?? undefined,
    },
  ];
}

/**
 * Which event tells of a change depends on Chatwoot's version, and on how the change was made, so any is taken. A payload is
 * made a moment after its change, and one whose status has changed again by then is passed over.
 */
function eventsOfChange(payload: { event: string }, { now }: ChatwootContext): Events {
  const conversation = conversationSchema.safeParse(payload).data;
  if (!conversation) return [];
  const { status: current, changed_attributes: changes, updated_at: updatedAt } = conversation;
  const named = { conversation_opened: "open", conversation_resolved: "resolved" }[payload.event];
  const isChange =
    named === current || changes.some(({ status }) => status?.current_value === current);
  const account =
    conversation.account?.id ?? conversation.account_id ?? conversation.messages[0]?.account_id;
  const status = STATUSES[current];
  if (!isChange || !account || !status) return [];
  return [
    {
      type: "status",
      ...threadOf(conversation, account),
      status,
      changedAt: updatedAt ? updatedAt * 1000 : now(),
    },
  ];
}
