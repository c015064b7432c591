import { isAtRest } from "../../api/status.ts";
import type { Upload } from "../../conversation/file.ts";
import { contentOf, type Message } from "../../conversation/message.ts";
import { seqOfAsk } from "../../run/decide.ts";
import type { Ask } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import type { Json } from "../../util/json.ts";
import { digest } from "../../util/text.ts";
import { type Caller, isRefusal, type Refusal, refuse } from "../access.ts";
import type { Decision } from "../commands/answer.ts";
import { answer, usersAsks } from "../commands/answer.ts";
import type { Start } from "../commands/create.ts";
import { addMessage } from "../commands/send.ts";
import type { Journal } from "../journal/journal.ts";
import type { JournalReader } from "../journal/reader.ts";
import { askOf } from "../journal/reader.ts";
import { latestFirst } from "../views/log.ts";
import { answeringRunOf } from "../while-waiting.ts";
import { MessageIndex, type Sent } from "./message-index.ts";
import { lateTextAfter, type Reading } from "./reply.ts";

/** A chat client's new message. */
export interface IncomingMessage {
  text: string;
  files?: Upload[];
  context?: Json;
  /** The client's id for the message. A repeat, an edit and a regenerate all reuse it. */
  id: string;
  /** A new value here marks an edit or a regenerate. Without one, a known id counts as a repeat. */
  attempt?: string;
  /**
   * The id of the user's previous message. A second message that follows the same one is an edit.
   */
  follows?: string;
  /** The message before, as the client's history has it, and the id of the one before that. */
  previous?: { text: string; follows?: string };
  /**
   * The message came with no history. Its id is then made from its text alone, so it can be a
   * repeat only of the latest message.
   */
  isAlone?: boolean;
}

export interface Consent {
  askId: string;
  approved: boolean;
  note?: string;
}

/** What a tool in the browser gave. A client knows such a call by the id of its ask. */
export type ClientResult = Pick<Decision, "askId" | "value" | "note"> & {
  decision: "result" | "error";
};

/** All that is taken from a chat client: a message, decisions on approvals, and the results of its tools. */
export interface ChatRequest extends Omit<Start, "input" | "history"> {
  said?: IncomingMessage;
  consents?: Consent[];
  results?: ClientResult[];
  /** The earlier messages with which a new chat begins, or the reason why they cannot be used. */
  history: Start["history"] | Refusal;
  /**
   * The client cannot fetch text that came after its last response, so this response opens with it.
   */
  wantsLateText?: boolean;
  /** The client's protocol demands a decision on an open approval, so a message is refused then. */
  needsConsents?: boolean;
}

/** Appends what is new in a request. Returns where its reply is to be read. */
export function takeChat(
  journal: Journal,
  caller: Caller,
  request: ChatRequest,
): Reading | Refusal {
  if (!request.said) return takeAnswers(journal, caller, request);
  const index = new MessageIndex(journal);
  const earlier = inSamePlace(index, request.said);
  const sent = takeMessage(journal, caller, request, request.said, earlier);
  if (isRefusal(sent)) return sent;
  // A client may send its tool's result only with the next message, whose reply then begins with the rest of that turn.
  const answered =
    request.results?.some(({ askId }) => journal.tree?.asking.has(askId)) &&
    takeAnswers(journal, caller, request);
  if (answered && !isRefusal(answered))
    return { ...answered, after: sent.seq - 1, sent, withEarlier: true };
  const previous = request.wantsLateText ? index.latest((earlier ?? sent).seq) : undefined;
  const lateAfter = previous && lateTextAfter(journal, previous, sent.seq);
  if (lateAfter === undefined) return { after: sent.seq - 1, sent };
  return { after: lateAfter, sent, withEarlier: true, previousSeq: previous?.seq };
}

/** The reply that is being written, if one is. */
export function activeReading(journal: JournalReader): Reading | undefined {
  if (isAtRest(journal.status)) return undefined;
  const latest = latestFirst(journal).find(({ message }) => message.clientId !== undefined);
  if (latest?.message.clientId === undefined) return undefined;
  return { after: latest.seq - 1, sent: { seq: latest.seq, id: latest.message.clientId } };
}

/** `earlier` is the message that this one repeats, edits or regenerates. */
function takeMessage(
  journal: Journal,
  caller: Caller,
  request: ChatRequest,
  said: IncomingMessage,
  earlier: Sent | undefined,
): Sent | Refusal {
  const index = new MessageIndex(journal);
  if (earlier && isRepeat(said, earlier, journal)) return earlier;
  const isRegenerate = earlier?.textHash === hashOf(said);
  const keepsReply = (sent: Sent): boolean =>
    journal.features.some((feature) => feature.keepsReply?.(sent.seq, journal));
  if (isRegenerate && keepsReply(earlier)) return earlier;
  if (earlier && messageOf(earlier, journal).answers) {
    return refuse(
      "conflict",
      "That message answered a question, and cannot be changed. Send a new one.",
    );
  }
  const mustDecide = request.needsConsents && !earlier && !journal.state.isHeld;
  if (mustDecide && usersApprovals(journal).length > 0) {
    return refuse("conflict", "An approval is open. Decide on it first.");
  }

  const { text: input, files, context, id, attempt = null } = said;
  const { config, isTextOnly } = request;
  const { follows, isWrapped } = earlier ?? linkToLatest(said, index, journal);
  const sending = {
    input,
    files,
    context,
    config,
    isTextOnly,
    messageId: id,
    replaces: earlier?.seq,
  };
  const seq = addMessage(journal, caller, {
    ...sending,
    isRegenerate,
    isWrapped: Boolean(isWrapped),
  });
  if (isRefusal(seq)) return seq;
  const sent = { seq, id, follows, attempt, textHash: hashOf(said), isWrapped };
  index.add(sent, earlier);
  return sent;
}

export const hashOf = ({ text, files = [] }: Pick<IncomingMessage, "text" | "files">): string =>
  digest(text + files.map(({ id }) => id).join(""));

const messageOf = ({ seq }: Sent, journal: JournalReader): Message =>
  required(journal.event(seq)?.message, "a message where the chat's index has one");

/** The message that this one repeats, edits or regenerates, if there is one. */
function inSamePlace(
  index: MessageIndex,
  { id, follows, attempt, isAlone }: IncomingMessage,
): Sent | undefined {
  if (!isAlone) return index.withId(id) ?? (follows ? index.following(follows) : undefined);
  const latest = index.latest();
  if (latest?.id !== id) return undefined;
  // A client that sends no history may really say the same thing twice. A new attempt therefore
  // counts as a regenerate only while the chat has a single message.
  const mayRegenerate = attempt !== undefined && !index.latest(latest.seq);
  return mayRegenerate || latest.attempt === (attempt ?? null) ? latest : undefined;
}

function isRepeat(said: IncomingMessage, earlier: Sent, journal: Journal): boolean {
  if (said.id !== earlier.id) return false;
  if (said.attempt === undefined || said.attempt === earlier.attempt) return true;
  // A client that retries after losing its stream looks like one that regenerates, so the same text
  // counts as a repeat until its reply is complete.
  return earlier.textHash === hashOf(said) && !hasHadReply(earlier, journal);
}

/**
 * Whether the reply to a message is complete. This is always false for an answer to an ask, since
 * that cannot be regenerated.
 */
function hasHadReply(sent: Sent, journal: Journal): boolean {
  const { queue, current } = journal.state;
  const beside = answeringRunOf(journal.tree) && current?.taken;
  const underWay = journal.tree ? [current?.messageSeq, beside?.messageSeq] : [];
  const open = [...underWay, ...queue.map(({ messageSeq }) => messageSeq)];
  return !messageOf(sent, journal).answers && !open.includes(sent.seq);
}

/**
 * Whether a new message's history leads through the chat's latest message. It may do so though the
 * two texts differ, since some clients wrap a message in their own notes only while it is the newest.
 * A client that sends only its last few messages shows no such link, and so can make no edit.
 */
function linkToLatest(
  { follows, previous }: IncomingMessage,
  index: MessageIndex,
  journal: JournalReader,
): Pick<Sent, "follows" | "isWrapped"> {
  const latest = index.latest();
  const isWrapped = latest?.isWrapped ?? 0;
  if (!follows) return { follows: null, isWrapped };
  if (!latest || latest.id === follows) return { follows, isWrapped };

  const isFirst = !index.latest(latest.seq);
  const isSamePlace =
    previous && (previous.follows ? previous.follows === latest.follows : isFirst);
  if (!isSamePlace) return { follows: index.withId(follows) ? follows : null, isWrapped };
  const asSent = contentOf(messageOf(latest, journal), journal.values);
  if (asSent === previous.text) return { follows, isWrapped };
  // If the client's own text can come last, a message's last line may not be the user's.
  return { follows, isWrapped: Number(asSent.trimEnd().endsWith(previous.text.trim())) };
}

const usersApprovals = (journal: Journal): string[] =>
  usersAsks(journal).flatMap(({ ask }) => (ask.kind === "approval" ? ask.id : []));

/** Applies a client's decisions and results. One for an ask that is closed or unknown is ignored. */
function takeAnswers(
  journal: Journal,
  caller: Caller,
  { consents = [], results = [], config }: ChatRequest,
): Reading | Refusal {
  const { state } = journal;
  const decisions = consents.map(({ approved, ...rest }) => ({
    ...rest,
    decision: approved ? "approve" : "reject",
  }));
  const answers = [...decisions, ...results].flatMap((given) => {
    const ask = askOf(given.askId, journal);
    return ask?.for === "user" && ask.decisions.includes(given.decision) ? { given, ask } : [];
  });
  const asks = answers.map(({ ask }) => ask);
  const after = (firstClosing(journal, asks) ?? state.seq + 1) - 1;
  for (const { given } of answers) {
    if (!usersAsks(journal).some(({ ask }) => ask.id === given.askId)) continue;
    const refusal = answer(journal, caller, { ...given, config });
    // Once one answer has been appended the request cannot be refused, and the others stay open.
    if (refusal && state.seq === journal.committedSeq) return refusal;
  }
  return {
    after,
    decided: asks.flatMap(({ kind, id, callId }) => (kind === "client" ? id : (callId ?? []))),
  };
}

/**
 * Finds the first event that closed one of these asks, so that a client which sends its decisions
 * again gets the same reply again.
 */
function firstClosing({ store, state }: Journal, asks: Ask[]): number | undefined {
  const askIds = new Set(asks.map(({ id }) => id));
  for (const event of store.events(Math.min(state.seq, ...asks.map(({ id }) => seqOfAsk(id))))) {
    if ("askId" in event && askIds.has(event.askId)) return event.seq;
  }
  return undefined;
}
