import { z } from "zod";
import type { Citation } from "../../conversation/message.ts";
import { jsonValue } from "../../expr/schema.ts";
import type { PastMessage } from "../../task/chat/history.ts";
import type { ChatPart } from "../../task/chat/projection.ts";
import { type Reading, type ReplyPart, replyIdOf } from "../../task/chat/reply.ts";
import type { ClientResult } from "../../task/chat/request.ts";
import { type Consent, hashOf, type IncomingMessage } from "../../task/chat/request.ts";
import { required } from "../../util/assert.ts";
import { LIMITS } from "../../util/limits.ts";
import { type ApiRequest, type App, route } from "../api.ts";
import { unlessRefused } from "../errors.ts";
import { prefixOf } from "../mount.ts";
import { contextSchema, randomId } from "../tasks.ts";
import {
  Chat,
  clientError,
  type Frames,
  historyAnswer,
  historyQuery,
  idSchema,
  isClientCall,
  showHistory,
} from "./chat.ts";
import { inMessages, newMessageIn, textHistory, wordsInMessages } from "./content.ts";

const approvalSchema = z.object({
  id: z.string(),
  approved: z.boolean().optional(),
  reason: z.string().max(LIMITS.messageBytes).optional(),
});
const partSchema = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  state: z.string().optional(),
  approval: approvalSchema.optional(),
  toolCallId: z.string().optional(),
  output: jsonValue.optional(),
  errorText: z.string().optional(),
});
const messageSchema = z.looseObject({ id: idSchema, role: z.string(), parts: z.array(partSchema) });
type UiMessage = z.infer<typeof messageSchema>;

const bodySchema = z.looseObject({
  id: idSchema.describe("The chat's id."),
  messages: z.array(messageSchema).min(1),
  trigger: z.string().optional(),
  messageId: idSchema.nullish(),
  context: contextSchema,
});

export function aiSdkRoutes(app: App): void {
  const chatIn = (request: ApiRequest, id = request.params.chatId): Promise<Chat> =>
    Chat.open(request, required(request.params.agent, "the agent's name"), id);

  route(app, {
    on: "POST /v1/ai-sdk/{agent}",
    summary: "Chats in the AI SDK's UI message stream",
    headers: ["traceparent"],
    body: bodySchema,
    files: inMessages,
    usersWords: wordsInMessages,
    streams: true,
    async handle(request) {
      const { id, messages } = request.body;
      const chat = await chatIn(request, id);
      const last = messages.at(-1) as UiMessage;
      const history = textHistory(
        messages.slice(0, -1).map(({ role, parts }) => ({ role, content: parts })),
      );
      const asked =
        last.role === "assistant"
          ? { consents: consentsIn(last), results: resultsIn(last) }
          : { said: messageIn(last, request), results: resultsIn(messages.at(-2)) };
      return respond(request, chat, unlessRefused(await chat.send({ ...asked, history })), last.id);
    },
  });

  route(app, {
    on: "GET /v1/ai-sdk/{agent}/{chatId}/stream",
    summary: "Streams the reply that is being written, from its beginning. 204 if there is none",
    streams: true,
    async handle(request) {
      const chat = await chatIn(request);
      const reading = await chat.active();
      return reading ? respond(request, chat, reading) : request.c.body(null, 204);
    },
  });

  route(app, {
    on: "GET /v1/ai-sdk/{agent}/{chatId}/messages",
    summary: "Gets a chat's history as UI messages",
    isList: true,
    query: historyQuery,
    answer: historyAnswer(messageSchema),
    handle: async (request) =>
      showHistory(await (await chatIn(request)).history(request.query), (message) =>
        uiMessage(message, prefixOf(request.c)),
      ),
  });
}

function messageIn(
  { id, role, parts }: UiMessage,
  { body: { trigger, messageId, context }, uploads }: ApiRequest<z.infer<typeof bodySchema>>,
): IncomingMessage {
  const said = { id, context, ...newMessageIn({ role, content: parts }, uploads) };
  if (trigger === "regenerate-message") return { ...said, attempt: messageId ?? randomId() };
  return { ...said, attempt: messageId ? hashOf(said) : undefined };
}

const consentsIn = ({ parts }: UiMessage): Consent[] =>
  parts.flatMap(({ state, approval }) =>
    state === "approval-responded" && approval
      ? { askId: approval.id, approved: approval.approved === true, note: approval.reason }
      : [],
  );

/** Only those of the message's last step are new. The client has had the reply to any before. */
function resultsIn({ parts }: Pick<UiMessage, "parts"> = { parts: [] }): ClientResult[] {
  const lastStep = parts.slice(1 + parts.findLastIndex(({ type }) => type === "step-start"));
  return lastStep.flatMap(({ toolCallId: askId, state, output: value, errorText = "" }) => {
    if (!isClientCall(askId)) return [];
    if (state === "output-error") return clientError(askId, errorText);
    return state === "output-available" ? { askId, decision: "result", value } : [];
  });
}

function respond({ c }: ApiRequest, chat: Chat, reading: Reading, continuedId?: string): Response {
  const messageId = reading.sent ? replyIdOf(reading.sent.seq) : continuedId;
  c.header("x-vercel-ai-ui-message-stream", "v1");
  return chat.stream(chunks(chat.read(reading), messageId, prefixOf(c)), (errorText) => ({
    type: "error",
    errorText,
  }));
}

/**
 * Translates a reply into chunks, using only those that versions 6 and 7 of the AI SDK both know.
 */
async function* chunks(
  parts: AsyncGenerator<ReplyPart>,
  messageId: string | undefined,
  prefix: string,
): Frames {
  const openTexts = new Set<string>();
  function* closeTexts(): Generator<object> {
    for (const id of openTexts) yield { type: "text-end", id };
    openTexts.clear();
  }

  yield { type: "start", messageId };
  // A new step is opened, because a client keeps sending its decisions while they are in the last
  // step of its message.
  yield { type: "start-step" };
  for await (const part of parts) {
    if (part.type === "text" || part.type === "warning") {
      const { id, text: delta } = part;
      if (!openTexts.has(id)) {
        yield* closeTexts();
        openTexts.add(id);
        yield { type: "text-start", id };
      }
      yield { type: "text-delta", id, delta };
    } else if (part.type !== "step") {
      yield* closeTexts();
      yield* chunksFor(part, prefix);
    }
  }
  yield "[DONE]";
}

const FAILED = "The call did not succeed.";

function chunksFor(
  part: Exclude<ReplyPart, { type: "text" | "warning" | "step" }>,
  prefix: string,
): object[] {
  switch (part.type) {
    case "call":
    case "clientCall": {
      const { callId: toolCallId, tool: toolName, args: input } = part;
      const providerExecuted = part.type === "call" || undefined;
      return [{ type: "tool-input-available", toolCallId, toolName, input, providerExecuted }];
    }
    case "file":
      return [{ type: "file", url: prefix + part.url, mediaType: part.mediaType }];
    case "source":
      return [sourcePart(part)];
    case "approval":
      return [{ type: "tool-approval-request", approvalId: part.askId, toolCallId: part.callId }];
    case "result": {
      const { state, ...fields } = outcomeOf(part);
      return [{ type: `tool-${state}`, toolCallId: part.callId, ...fields }];
    }
    case "void":
      return [{ type: "data-void", data: { id: part.id }, transient: true }];
    case "end":
      return [{ type: "finish-step" }, { type: "finish", finishReason: "stop" }];
  }
}

function sourcePart({ source, document, title, url }: Citation): object {
  const common = { sourceId: String(source), title };
  return url
    ? { type: "source-url", ...common, url }
    : { type: "source-document", ...common, mediaType: "text/plain", filename: document };
}

function outcomeOf({ status, result }: Extract<ChatPart, { type: "result" }>): {
  state: string;
  [field: string]: unknown;
} {
  if (status === "denied") return { state: "output-denied" };
  if (status === "failed")
    return { state: "output-error", errorText: FAILED, providerExecuted: true };
  return { state: "output-available", output: result ?? { ok: true }, providerExecuted: true };
}

function uiMessage({ id, role, parts }: PastMessage, prefix: string): object {
  const shown = new Map<string, object>();
  const update = (key: string, fields: object): unknown =>
    shown.set(key, { ...shown.get(key), ...fields });
  for (const part of parts) {
    if (part.type === "text" || part.type === "warning")
      update(part.id, { type: "text", text: part.text });
    if (part.type === "file") {
      update(part.id, {
        type: "file",
        url: prefix + part.url,
        mediaType: part.mediaType,
        filename: part.name,
      });
    }
    if (part.type === "source") update(`source-${part.source}`, sourcePart(part));
    if (part.type === "call" || part.type === "clientCall") {
      const { callId: toolCallId, args: input } = part;
      update(toolCallId, {
        type: `tool-${part.tool}`,
        toolCallId,
        state: "input-available",
        input,
        providerExecuted: part.type === "call",
      });
    }
    if (part.type === "approval")
      update(part.callId, { state: "approval-requested", approval: { id: part.askId } });
    if (part.type === "result") {
      const approval = part.status === "denied" ? { id: part.callId, approved: false } : undefined;
      update(part.callId, { ...outcomeOf(part), approval });
    }
  }
  return { id, role, parts: [...shown.values()] };
}
