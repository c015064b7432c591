import { z } from "zod";
import { isRefusal } from "../../task/access.ts";
import type { PastMessage } from "../../task/chat/history.ts";
import type { ChatPart } from "../../task/chat/projection.ts";
import type { ReplyPart } from "../../task/chat/reply.ts";
import type { ClientResult, Consent, IncomingMessage } from "../../task/chat/request.ts";
import { required } from "../../util/assert.ts";
import { isObject, parseJson, unlessEmpty } from "../../util/json.ts";
import { type ApiRequest, type App, route } from "../api.ts";
import { unlessRefused } from "../errors.ts";
import { contextSchema } from "../tasks.ts";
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
import {
  contentSchema,
  inMessages,
  newMessageIn,
  textHistory,
  textIn,
  wordsInMessages,
} from "./content.ts";

const messageSchema = z.looseObject({
  id: idSchema,
  role: z.string(),
  toolCallId: z.string().nullish(),
  error: z.string().nullish(),
  // An activity message has an object for its content.
  content: contentSchema.or(z.looseObject({}).transform(() => null)),
});
const bodySchema = z.looseObject({
  threadId: idSchema,
  runId: idSchema,
  messages: z.array(messageSchema),
  context: contextSchema,
  resume: z
    .array(
      z.looseObject({
        interruptId: z.string(),
        status: z.string(),
        payload: z.unknown().optional(),
      }),
    )
    .nullish(),
});
type Body = z.infer<typeof bodySchema>;

export function agUiRoutes(app: App): void {
  route(app, {
    on: "POST /v1/ag-ui/{agent}",
    summary: "Chats in AG-UI. A run with nothing new brings the client up to date",
    headers: ["traceparent"],
    body: bodySchema,
    files: inMessages,
    usersWords: wordsInMessages,
    streams: true,
    async handle(request) {
      const {
        body,
        params: { agent = "" },
      } = request;
      const chat = await Chat.open(request, agent, body.threadId);
      const consents = consentsIn(body);
      const said = consents.length === 0 ? messageIn(request) : undefined;
      const history = textHistory(body.messages.slice(0, -1));
      const results = resultsIn(body);
      const reading = await chat.send({ said, consents, results, history, needsConsents: true });
      const failure = (message: string): object => ({ type: "RUN_ERROR", message });
      if (isRefusal(reading) && reading.status === 409)
        return chat.stream([failure(reading.error.message)], failure);
      const parts = chat.read(unlessRefused(reading));
      const isBehind = !said && consents.length + results.length === 0;
      return chat.stream(run(parts, chat, body, agent, isBehind), failure);
    },
  });

  route(app, {
    on: "GET /v1/ag-ui/{agent}/{threadId}/messages",
    summary: "Gets a thread's history as AG-UI messages",
    isList: true,
    query: historyQuery,
    answer: historyAnswer(z.looseObject({ id: z.string(), role: z.string() })),
    async handle(request) {
      const chat = await Chat.open(
        request,
        required(request.params.agent, "the agent's name"),
        request.params.threadId,
      );
      return showHistory(await chat.history(request.query), agUiMessages);
    },
  });
}

function messageIn({
  body: { messages, runId, context },
  uploads,
}: ApiRequest<Body>): IncomingMessage | undefined {
  const last = messages.at(-1);
  if (last?.role !== "user") return undefined;
  // The client sends an empty list when it has no context.
  const isEmpty = Array.isArray(context) && context.length === 0;
  return {
    id: last.id,
    ...newMessageIn(last, uploads),
    context: isEmpty ? undefined : context,
    attempt: runId,
  };
}

/** The tool messages since the assistant last spoke or called. The client has had the reply to any before. */
function resultsIn({ messages }: Body): ClientResult[] {
  const news = messages.slice(1 + messages.findLastIndex(({ role }) => role === "assistant"));
  return news.flatMap(({ role, toolCallId, error, content }) => {
    const askId = toolCallId ?? undefined;
    if (role !== "tool" || !isClientCall(askId)) return [];
    if (error) return clientError(askId, error);
    const text = textIn({ role, content });
    const parsed = parseJson(text);
    return { askId, decision: "result", value: parsed.ok ? parsed.value : text };
  });
}

const consentsIn = ({ resume }: Body): Consent[] =>
  (resume ?? []).map(({ interruptId, status, payload }) => ({
    askId: interruptId,
    approved: status === "resolved" && isObject(payload) && payload.approved === true,
  }));

/**
 * Translates a reply into the events of one AG-UI run. With `isBehind`, a snapshot replaces the
 * client's messages with the journal's before the run finishes.
 */
async function* run(
  parts: AsyncGenerator<ReplyPart>,
  chat: Chat,
  { threadId, runId }: Body,
  agent: string,
  isBehind: boolean,
): Frames {
  const steps = new Set([agent]);
  const interrupts: object[] = [];
  const pending: string[] = [];
  let messageId: string | undefined;
  let needsSnapshot = isBehind;

  yield { type: "RUN_STARTED", threadId, runId };
  yield { type: "STEP_STARTED", stepName: agent };
  for await (const part of parts) {
    if (messageId && !(part.type === "text" && part.id === messageId)) {
      yield { type: "TEXT_MESSAGE_END", messageId };
      messageId = undefined;
    }
    switch (part.type) {
      case "text":
      case "warning":
        if (!messageId) yield { type: "TEXT_MESSAGE_START", messageId: part.id, role: "assistant" };
        messageId = part.id;
        yield { type: "TEXT_MESSAGE_CONTENT", messageId, delta: part.text };
        break;
      case "void":
        needsSnapshot = true;
        break;
      case "call":
      case "clientCall":
        if (part.type === "clientCall") pending.push(part.callId);
        yield { type: "TOOL_CALL_START", toolCallId: part.callId, toolCallName: part.tool };
        yield { type: "TOOL_CALL_ARGS", toolCallId: part.callId, delta: JSON.stringify(part.args) };
        yield { type: "TOOL_CALL_END", toolCallId: part.callId };
        break;
      case "result": {
        const { id, ...result } = resultMessage(part);
        yield { type: "TOOL_CALL_RESULT", messageId: id, ...result };
        break;
      }
      case "approval":
        interrupts.push({ id: part.askId, reason: "tool_call", toolCallId: part.callId });
        break;
      case "step":
        if (part.isOpen) steps.add(part.name);
        // A step that an earlier run opened was closed with that run.
        else if (!steps.delete(part.name)) break;
        yield { type: part.isOpen ? "STEP_STARTED" : "STEP_FINISHED", stepName: part.name };
        break;
      case "end":
        for (const stepName of [...steps].reverse()) yield { type: "STEP_FINISHED", stepName };
        if (needsSnapshot)
          yield {
            type: "MESSAGES_SNAPSHOT",
            messages: (await chat.history()).messages.flatMap(agUiMessages),
          };
        yield {
          type: "RUN_FINISHED",
          threadId,
          runId,
          outcome: outcomeOf(part.status, interrupts, pending),
        };
    }
  }
}

function outcomeOf(status: string, interrupts: object[], pending: string[]): object {
  if (interrupts.length > 0) return { type: "interrupt", interrupts };
  if (status === "cancelled") return { type: status };
  return { type: "success", pendingToolCallIds: unlessEmpty(pending) };
}

const resultMessage = ({
  callId,
  status,
  result,
}: Extract<ChatPart, { type: "result" }>): { id: string; [field: string]: string } => ({
  id: `result-${callId}`,
  role: "tool",
  toolCallId: callId,
  content: JSON.stringify(result ?? { ok: status === "ok" }),
});

const agUiMessages = ({ role, parts }: PastMessage): object[] =>
  parts.flatMap((part): object | object[] => {
    if (part.type === "text" || part.type === "warning")
      return { id: part.id, role, content: part.text };
    if (part.type === "result") return resultMessage(part);
    if (part.type !== "call" && part.type !== "clientCall") return [];
    const called = { name: part.tool, arguments: JSON.stringify(part.args) };
    return {
      id: part.callId,
      role,
      toolCalls: [{ id: part.callId, type: "function", function: called }],
    };
  });
