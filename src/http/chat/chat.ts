import { EventSourceParserStream } from "eventsource-parser/stream";
import { z } from "zod";
import type { Pinned } from "../../config/configs.ts";
import { refuseCaller, restrictionNow } from "../../durable/restriction-cache.ts";
import { eventStream, SSE_HEADERS, type SseFrame } from "../../durable/sse.ts";
import { retrying, taskOf } from "../../durable/stubs.ts";
import { isRefusal, type Refusal } from "../../task/access.ts";
import type { HistoryPage, PastMessage } from "../../task/chat/history.ts";
import type { Reading, ReplyPart } from "../../task/chat/reply.ts";
import type { ChatRequest, ClientResult } from "../../task/chat/request.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, digest } from "../../util/text.ts";
import type { ApiRequest } from "../api.ts";
import { reject, unlessRefused } from "../errors.ts";
import { arrivalOf, randomId, requireAgent, requireUserRate, streamFrom } from "../tasks.ts";
import { requireRoomForVisitor } from "../visitor-storage.ts";

export const idSchema = z.string().min(1).max(256);

export const historyQuery = z.object({
  before: z.string().optional().describe("The `before` of an earlier answer."),
});

export const historyAnswer = (message: z.ZodType): z.ZodType =>
  z.object({
    messages: z.array(message),
    before: z.string().optional().describe("There are older messages. Ask again with this."),
  });

/** Puts a page of a history in a protocol's form. */
export const showHistory = (
  { messages, more }: HistoryPage,
  show: (message: PastMessage) => object | object[],
): object => ({ messages: messages.flatMap(show), before: more ? messages[0]?.id : undefined });

/** Whether a call's id is that of an ask, and so of a call that the client was to make. */
export const isClientCall = (callId: string | undefined): callId is string =>
  /^[0-9a-f]{12}-\d+$/.test(callId ?? "");

export const clientError = (askId: string, text: string): ClientResult => ({
  askId,
  decision: "error",
  note: clip(text, LIMITS.quoteBytes),
});

/** What a protocol sends, frame by frame. */
export type Frames = AsyncGenerator<object | string>;

type Asked = Pick<
  ChatRequest,
  "said" | "consents" | "results" | "isTextOnly" | "history" | "wantsLateText" | "needsConsents"
>;

/** The task behind one request of a chat protocol. */
export class Chat {
  readonly taskId: string;
  readonly #request: ApiRequest;
  readonly #start: Pick<ChatRequest, "agent" | "chat" | "aside" | "config">;

  /**
   * Finds a chat's task. A chat id is scoped to its user and agent. Without one, the task is new,
   * unless the request repeats an `Idempotency-Key`.
   */
  static async open(request: ApiRequest, agent: string, chatId: string | undefined): Promise<Chat> {
    const { pinned, config } = await request.deployment.current(request.env);
    requireAgent(agent, request.caller, config);
    if (!idSchema.optional().safeParse(chatId).success)
      reject("invalid", "A chat id has 256 characters at most.");
    return new Chat(request, agent, chatId, pinned);
  }

  private constructor(
    request: ApiRequest,
    agent: string,
    chatId: string | undefined,
    config: Pinned,
  ) {
    const { c, caller } = request;
    const isSideCall = c.req.header("x-chat-task") ? true : undefined;
    const chat = isSideCall ? undefined : chatId;
    const key = chat ?? (isSideCall ? undefined : c.req.header("idempotency-key"));
    const name = JSON.stringify([chat ? "chat" : "once", caller.id, agent, key]);
    this.taskId = key ? digest(name) : randomId();
    this.#request = request;
    this.#start = { agent, chat, aside: isSideCall, config };
    c.header("troika-task", this.taskId);
  }

  async send(asked: Asked): Promise<Reading | Refusal> {
    if (asked.said) {
      await requireUserRate(this.#request, this.taskId);
      await requireRoomForVisitor(this.#request, this.taskId, asked);
    }
    const request = { ...asked, ...this.#start, ...arrivalOf(this.#request), id: this.taskId };
    const reading = await retrying(() => this.#task.chat(this.#request.caller, request));
    this.#request.uploads.release();
    return reading;
  }

  /** The reply that is being written, if one is. */
  async active(): Promise<Reading | undefined> {
    const reading = await retrying(() =>
      this.#task.query("activeReading", this.#request.caller, undefined),
    );
    return isRefusal(reading) ? undefined : reading;
  }

  /** Returns the chat's newest messages, or those before one. A chat that has not begun has none. */
  async history(page: { before?: string } = {}): Promise<HistoryPage> {
    const history = await retrying(() =>
      this.#task.query("historyPage", this.#request.caller, page),
    );
    return isRefusal(history) ? { messages: [], more: false } : history;
  }

  /** Yields the parts of a reply. Throws if the reply is cut off, as by a restart of its object. */
  async *read(reading: Reading): AsyncGenerator<ReplyPart> {
    const { body } = await streamFrom(this.#task, { caller: this.#request.caller, reading });
    const frames = body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    for await (const { data } of frames) {
      const part: ReplyPart = JSON.parse(data);
      yield part;
      if (part.type === "end") return;
    }
    const { caller, env } = this.#request;
    unlessRefused(await refuseCaller(caller, (user) => restrictionNow(env, user)));
    throw new Error("The reply ended early.");
  }

  /** Answers with a protocol's frames. If they are cut off, `cutOff` makes the last one. */
  stream(frames: Frames | object[], cutOff: (message: string) => object): Response {
    async function* guarded(): AsyncGenerator<SseFrame> {
      try {
        for await (const data of frames) yield { data };
      } catch {
        yield { data: cutOff("The stream was cut off. The task goes on: send the request again.") };
      }
    }
    return this.#request.c.newResponse(eventStream(guarded()), 200, SSE_HEADERS);
  }

  get #task(): ReturnType<typeof taskOf> {
    return taskOf(this.#request.env, this.taskId);
  }
}
