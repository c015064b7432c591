import type { MiddlewareHandler } from "hono";
import { z } from "zod";
import type { Usage } from "../../run/budget.ts";
import type { Refusal } from "../../task/access.ts";
import type { ReplyPart } from "../../task/chat/reply.ts";
import type { IncomingMessage } from "../../task/chat/request.ts";
import { digest } from "../../util/text.ts";
import type { Hosted } from "../api.ts";
import { type ApiRequest, type App, route } from "../api.ts";
import { unlessRefused } from "../errors.ts";
import { useOnOwnRoutes } from "../mount.ts";
import { randomId, startable } from "../tasks.ts";
import { Chat, type Frames } from "./chat.ts";
import {
  contentSchema,
  filesIn,
  inMessages,
  newMessageIn,
  textHistory,
  textIn,
  wordsInMessages,
} from "./content.ts";

const bodySchema = z.looseObject({
  model: z.string().describe("An agent or a graph."),
  messages: z.array(z.looseObject({ role: z.string(), content: contentSchema })).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
});
type Body = z.infer<typeof bodySchema>;

export function openAiRoutes(app: App): void {
  route(app, {
    on: "GET /v1/models",
    summary: "Lists the agents that the caller may start, as OpenAI lists models",
    isList: true,
    answer: z.object({
      object: z.literal("list"),
      data: z.array(z.looseObject({ id: z.string() })),
    }),
    async handle({ env, deployment, caller }) {
      const names = startable(caller, (await deployment.current(env)).config);
      const data = names.map((id) => ({ id, object: "model", created: 0, owned_by: "troika" }));
      return { object: "list", data };
    },
  });

  route(app, {
    on: "POST /v1/chat/completions",
    summary:
      "Chats in OpenAI's protocol. X-Chat-Id names a chat, and X-Chat-Task marks a side call",
    headers: ["Idempotency-Key", "X-Chat-Id", "X-Chat-Task", "traceparent"],
    body: bodySchema,
    files: inMessages,
    usersWords: wordsInMessages,
    answer: z.looseObject({ id: z.string(), choices: z.array(z.looseObject({})) }),
    streams: true,
    async handle(request) {
      const { c, body } = request;
      const chat = await Chat.open(request, body.model, c.req.header("x-chat-id") || undefined);
      const history = textHistory(body.messages.slice(0, -1));
      const said = messageIn(request);
      const reading = await chat.send({ said, history, wantsLateText: true, isTextOnly: true });
      const parts = chat.read(unlessRefused(reading));
      const head = {
        id: `chatcmpl-${randomId()}`,
        created: Math.floor(Date.now() / 1000),
        model: body.model,
      };
      if (!body.stream) return { ...head, object: "chat.completion", ...(await whole(parts)) };
      const frames = chunks(parts, { ...head, object: "chat.completion.chunk" }, body);
      return chat.stream(frames, (message) => ({ error: { message, type: "server_error" } }));
    },
  });
}

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  429: "rate_limit_error",
  500: "server_error",
  503: "server_error",
};

/**
 * Adds OpenAI's fields to the errors of these routes. It must be installed before any middleware
 * that can fail.
 */
export function openAiErrors(app: App): void {
  const addFields: MiddlewareHandler<Hosted> = async (c, next) => {
    await next();
    if (!c.error) return;
    const { error } = await c.res.json<Refusal>();
    const type = ERROR_TYPES[c.res.status] ?? "invalid_request_error";
    c.res = Response.json(
      { error: { ...error, type, param: error.issues?.[0]?.path || null } },
      c.res,
    );
  };
  for (const path of ["/v1/models", "/v1/chat/completions"]) useOnOwnRoutes(app, path, addFields);
}

/**
 * This protocol has no message ids, so a message's id is a hash of all that the user has sent up to it.
 */
function messageIn({ c, body: { messages }, uploads }: ApiRequest<Body>): IncomingMessage {
  const { text: own, files } = newMessageIn(messages.at(-1), uploads);
  const users = messages.filter(({ role }) => role === "user");
  const texts = users.map(
    (each) =>
      textIn(each) +
      filesIn(each)
        .map((file) => uploads.hashOf(file))
        .join(""),
  );
  const idOfFirst = (count: number): string | undefined =>
    count > 0 ? digest(JSON.stringify(texts.slice(0, count))) : undefined;
  const before = users.map(textIn).at(-2);
  // A frontend may put the instruction of a side call in a system message.
  const briefing = messages.filter(({ role }) => role === "system" && c.req.header("x-chat-task"));
  return {
    text: [...briefing.map(textIn), own].join("\n\n"),
    files,
    id: digest(JSON.stringify(texts)),
    follows: idOfFirst(texts.length - 1),
    previous:
      typeof before === "string"
        ? { text: before, follows: idOfFirst(texts.length - 2) }
        : undefined,
    attempt: c.req.header("idempotency-key")?.slice(0, 256) || undefined,
    isAlone: texts.length === 1,
  };
}

/** This protocol has only text, so an approval is put in words, and a file is named. */
function spoken(part: ReplyPart): { id: string; text: string } | undefined {
  if (part.type === "text") return part;
  if (part.type === "file") return { id: part.id, text: `📎 ${part.name}` };
  return part.type === "approval" && part.inWords
    ? { id: part.askId, text: part.inWords }
    : undefined;
}

async function whole(parts: AsyncGenerator<ReplyPart>): Promise<object> {
  const texts = new Map<string, string>();
  let usage: object | undefined;
  for await (const part of parts) {
    if (part.type === "end") usage = usageOf(part.usage);
    if (part.type === "void") texts.delete(part.id);
    const said = spoken(part);
    if (said) texts.set(said.id, (texts.get(said.id) ?? "") + said.text);
  }
  const message = { role: "assistant", content: [...texts.values()].join("\n\n") };
  return { choices: [{ index: 0, message, finish_reason: "stop" }], usage };
}

/**
 * Translates a reply into chunks. Streamed text cannot be withdrawn in this protocol, so that of a
 * failed attempt is marked as broken off.
 */
async function* chunks(parts: AsyncGenerator<ReplyPart>, head: object, body: Body): Frames {
  const chunk = (delta: object, finish_reason: string | null = null): object => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  let lastId: string | undefined;
  yield chunk({ role: "assistant", content: "" });
  for await (const part of parts) {
    const said = spoken(part);
    if (said)
      yield chunk({ content: (lastId ?? said.id) === said.id ? said.text : `\n\n${said.text}` });
    lastId = said?.id ?? lastId;
    if (part.type === "void") yield chunk({ content: " […]" });
    if (part.type !== "end") continue;
    yield chunk({}, "stop");
    if (body.stream_options?.include_usage)
      yield { ...head, choices: [], usage: usageOf(part.usage) };
  }
  yield "[DONE]";
}

const usageOf = ({ inputTokens, cachedTokens, outputTokens }: Usage): object => ({
  prompt_tokens_details: { cached_tokens: cachedTokens },
  prompt_tokens: inputTokens,
  completion_tokens: outputTokens,
  total_tokens: inputTokens + outputTokens,
});
