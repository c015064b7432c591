import type { LiveText } from "../../api/event.ts";
import type { FileRecord } from "../../conversation/file.ts";
import {
  type Citation,
  contentOf,
  filesOf,
  type Message,
  sourcesOf,
} from "../../conversation/message.ts";
import type { Ask, Event } from "../../run/events.ts";
import { NOTHING } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import type { Caller } from "../access.ts";
import { askInTurn, usersAsks } from "../commands/answer.ts";
import { unaskedTurnAfter } from "../journal/answers.ts";
import type { JournalReader } from "../journal/reader.ts";
import { endsTurn } from "../journal/timeline.ts";
import { present } from "../views/events.ts";
import { choicesInWords, confirmNotice, endNotice, noticeOf } from "../views/notices.ts";

/** One piece of a reply, in a form that belongs to no chat protocol. */
export type ChatPart =
  /** More of the text with this id. */
  | { type: "text"; id: string; text: string }
  /** A file of a message, and the path at which it is served. */
  | ({ type: "file"; url: string; mediaType: string } & Pick<FileRecord, "id" | "name">)
  | ({ type: "source" } & Citation)
  /** The text with this id came from an attempt that failed, so the client should discard it. */
  | { type: "void"; id: string }
  /** Announces a tool call. It comes once for each call, before its approval or its result. */
  | { type: "call"; callId: string; tool: string; args: Json }
  /** Has the client run one of its own tools. `callId` is the id of the ask, and is new for each attempt. */
  | { type: "clientCall"; callId: string; tool: string; args: Json }
  | { type: "result"; callId: string; status: "ok" | "failed" | "denied"; result?: Json }
  /**
   * Asks the user to approve a call. `inWords` says so as text, and is set only on
   * the ask that their next message answers.
   */
  | { type: "approval"; askId: string; callId: string; tool: string; args: Json; inWords?: string }
  /** Says that the approval which follows is for a repeat. `inWords` says so too. */
  | { type: "warning"; id: string; text: string }
  | { type: "step"; name: string; isOpen: boolean };

/**
 * This tool is not shown as a call, since the user sees its question as text and answers it with a
 * message.
 */
const ASK_USER = "ask_user";

export const filePartsOf = (message: Message, { state }: JournalReader): ChatPart[] =>
  filesOf(message).map(({ id, name, type: mediaType }) => {
    return { type: "file", id, name, mediaType, url: `/v1/tasks/${state.id}/files/${id}` };
  });

/** Turns the events of one reply into parts. It shows only what its caller is allowed to see. */
export class ReplyProjection {
  readonly #journal: JournalReader;
  readonly #caller: Caller;
  /** The ids of the texts, calls and questions that the client has. */
  readonly #told: Set<string>;
  /** The calls that the user was asked to approve. */
  readonly #theirs: Set<string>;
  /** The calls in the browser that began within this reply, and that are still open, by the id of their ask. */
  readonly #clientCalls = new Map<string, Ask>();
  /**
   * A reply that is given while a call waits for staff omits the waiting notice, unless it would
   * otherwise be empty.
   */
  #isDuringWait = false;
  #hasSpoken = false;
  /** The last message was a guard's reply, which says all that there is to say of its turn's failure. */
  #isRefused = false;
  /** The task's state has this only for the present, and these events may be long past. */
  #unaskedTurn: number | undefined;

  /** `decided` are calls that the client has from an earlier response. */
  constructor(journal: JournalReader, caller: Caller, decided: string[] = []) {
    this.#journal = journal;
    this.#caller = caller;
    this.#told = new Set(decided);
    this.#theirs = new Set(decided);
  }

  live(live: LiveText): ChatPart {
    const id = `text-${live.call}`;
    this.#told.add(id);
    return live.type === "text.delta"
      ? { type: "text", id, text: live.text }
      : { type: "void", id };
  }

  *partsOf(event: Event): Generator<ChatPart> {
    const { message } = event;
    this.#unaskedTurn = unaskedTurnAfter(event, this.#unaskedTurn);
    if (event.type === "input.taken") this.#isDuringWait = true;
    if (message?.role === "assistant" && !message.note) {
      this.#hasSpoken = true;
      this.#isRefused = Boolean(message.isRefusal);
      const id = `text-${message.streamId ?? event.seq}`;
      yield* this.#text(id, contentOf(message, this.#journal.values));
      yield* filePartsOf(message, this.#journal);
      for (const source of sourcesOf(message)) yield { type: "source", ...source };
    }
    if (event.type === "ask.opened" && event.ask.kind === "client")
      this.#clientCalls.set(event.ask.id, event.ask);
    else if (event.type === "ask.opened" && event.ask.for === "user")
      yield* this.#gatedCall(event.ask);
    if (event.type === "ask.answered" || event.type === "ask.closed")
      yield* this.#pastClientCall(event);
    if (event.type === "tool.started" || event.type.startsWith("run.")) yield* this.#work(event);
    const notice =
      endsTurn(event) && event.turn !== this.#unaskedTurn
        ? endNotice(event, this.#journal)
        : undefined;
    if (!notice || (notice.code === "refused" && this.#isRefused)) return;
    if (notice.code !== "refused") return yield* this.#text(`notice-${event.seq}`, notice.text);
    yield* this.#text(`text-${event.seq}`, notice.text);
    yield* this.#text(`notice-${event.seq}`, this.#journal.config.notices.failed);
  }

  /**
   * Gives the parts that end a reply whose turn is still open: the user's open asks, or else a
   * notice that the task is waiting.
   */
  *pause(): Generator<ChatPart> {
    const { state, values, config } = this.#journal;
    const asks = usersAsks(this.#journal).map(({ ask }) => ask);
    const isAnswered = this.#isDuringWait && this.#hasSpoken;
    // A message that is queued behind an earlier reply's call in the browser would otherwise get an empty reply.
    const isBehindCall =
      state.queue.length > 0 &&
      asks.length > 0 &&
      asks.every(({ kind, id }) => kind === "client" && !this.#clientCalls.has(id));
    const notice = noticeOf(this.#journal)?.text ?? (isBehindCall ? config.notices.waiting : "");
    if (!isAnswered) yield* this.#text(`notice-${state.seq}`, notice);
    for (const ask of asks) {
      const { id: askId, callId = "", tool = "" } = ask;
      if (ask.args === undefined) {
        yield* this.#text(`text-${askId}`, ask.message);
        yield* this.#text(`choices-${askId}`, choicesInWords(ask, values));
        continue;
      }
      if (ask.kind === "client") {
        // A reply to a later message must not have the browser make the same call again.
        if (this.#clientCalls.has(askId))
          yield { type: "clientCall", callId: askId, tool, args: values.read(ask.args) };
        continue;
      }
      if (ask.earlier) yield { type: "warning", id: `warning-${askId}`, text: ask.earlier };
      yield* this.#gatedCall(ask);
      const inWords =
        ask === askInTurn(this.#journal)?.ask ? confirmNotice(ask, this.#journal) : undefined;
      yield { type: "approval", askId, callId, tool, args: values.read(ask.args), inWords };
    }
  }

  /** A call in the browser that has ended is shown as a server's is, so that no client runs it again. */
  *#pastClientCall(closing: Event<"ask.answered" | "ask.closed">): Generator<ChatPart> {
    const { askId: callId } = closing;
    const { tool, args } = this.#clientCalls.get(callId) ?? {};
    if (!tool || args === undefined) return;
    this.#clientCalls.delete(callId);
    const { read } = this.#journal.values;
    yield* this.#call(callId, tool, read(args));
    const isOk = closing.type === "ask.answered" && closing.decision === "result";
    yield {
      type: "result",
      callId,
      status: isOk ? "ok" : "failed",
      result: isOk ? read(closing.value ?? NOTHING) : undefined,
    };
  }

  *#work(event: Event): Generator<ChatPart> {
    const shown = present(event, this.#caller, this.#journal);
    if (shown?.type === "node.started" || shown?.type === "node.finished") {
      yield { type: "step", name: shown.path ?? "", isOpen: shown.type === "node.started" };
    }
    if (shown?.type !== "tool.started" && shown?.type !== "tool.finished") return;
    const { callId, tool } = shown;
    const action = this.#journal.config.catalog[tool]?.action;
    const isShownByItsAsk = action && "whilePending" in action && !this.#theirs.has(callId);
    if (tool === ASK_USER || isShownByItsAsk) return;
    yield* this.#call(callId, tool, (shown.type === "tool.started" && shown.args) || {});
    if (shown.type !== "tool.finished" || event.type !== "run.ended") return;
    const { ok, result, card } = shown;
    const failure =
      this.#theirs.has(callId) && event.reason?.code === "denied" ? "denied" : "failed";
    yield {
      type: "result",
      callId,
      status: ok ? "ok" : failure,
      result:
        card === undefined ? result : { ok: true, ...(result !== undefined && { result }), card },
    };
  }

  *#gatedCall({ callId, tool = "", args }: Ask): Generator<ChatPart> {
    if (!callId || !args) return;
    this.#theirs.add(callId);
    yield* this.#call(callId, tool, this.#journal.values.read(args));
  }

  *#call(callId: string, tool: string, args: Json): Generator<ChatPart> {
    if (!this.#told.has(callId)) yield { type: "call", callId, tool, args };
    this.#told.add(callId);
  }

  *#text(id: string, text: string): Generator<ChatPart> {
    if (text && !this.#told.has(id)) yield { type: "text", id, text };
    this.#told.add(id);
  }
}
