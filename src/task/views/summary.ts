import type { ShownAsk } from "../../api/ask.ts";
import type { Summary } from "../../api/task.ts";
import { spokenText } from "../../harness/model/prompt.ts";
import type { Ask, Outcome, Reason } from "../../run/events.ts";
import { mergedOf } from "../../run/feature.ts";
import type { Values } from "../../run/values.ts";
import { bytesOf, NOTHING } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import { iso } from "../../util/time.ts";
import { askAsSeenBy, type Caller, isStaff, mayAnswer } from "../access.ts";
import { openAsks } from "../commands/answer.ts";
import type { JournalReader } from "../journal/reader.ts";
import { excerpting } from "./excerpts.ts";
import { waitingSince } from "./inbox.ts";
import { noticeOf } from "./notices.ts";

export function showAsk(
  ask: Ask & { openedAt?: number; isClaimed?: boolean },
  { read }: Pick<Values, "read">,
): ShownAsk {
  const { args, data, schema, openedAt, expiresAt, isClaimed, allows, ...plain } = ask;
  return {
    ...plain,
    args: args === undefined ? undefined : read(args),
    data: data === undefined ? undefined : read(data),
    schema: schema && read(schema),
    openedAt: openedAt === undefined ? undefined : iso(openedAt),
    expiresAt: expiresAt === undefined ? undefined : iso(expiresAt),
  };
}

/**
 * Gives a reason as this caller may see it. Its message may hold a provider's error or a tool's
 * arguments, so a user gets the code with a fixed message.
 */
export function showReason(
  outcome: Outcome | undefined,
  caller: Pick<Caller, "role">,
): Reason | null {
  if (!outcome?.reason || outcome.status === "cancelled") return null;
  const { code } = outcome.reason;
  if (isStaff(caller) || code === "refused") return outcome.reason;
  const message = outcome.status === "stopped" ? "A limit was reached." : "It could not be done.";
  return { code, message };
}

/** The last turn's output. One that ended early may be a draft, so a user then gets only what was streamed to them. */
export function showOutput({ state, values }: JournalReader, caller: Pick<Caller, "role">): Json {
  const { outcome, speech } = state;
  if (!outcome) return null;
  if (isStaff(caller) || outcome.status === "done") return excerpting(values).read(outcome.output);
  return speech.shown ? spokenText(values.read(speech.shown)) : null;
}

/** How much room a task's asks have: `whole` for those shown in full, and `excerpts` for the next. */
export interface AskRoom {
  whole: number;
  excerpts: number;
}

/** The open asks that the caller may answer. Those that find no room are shown as earlier ones close. */
function showAsks(journal: JournalReader, caller: Pick<Caller, "role">, room: AskRoom): ShownAsk[] {
  const brief = excerpting(journal.values, LIMITS.listedValueBytes);
  const asks: ShownAsk[] = [];
  let { whole, excerpts } = room;
  for (const run of openAsks(journal).filter(({ ask }) => mayAnswer(caller, ask))) {
    const ask = askAsSeenBy(caller, run.ask);
    const sizes = [ask.args, ask.data, ask.schema].map((ref) => bytesOf(ref ?? NOTHING));
    const bytes = sizes.reduce((sum, size) => sum + size, jsonBytes(ask));
    if (bytes <= whole) {
      whole -= bytes;
      asks.push(showAsk(ask, journal.values));
      continue;
    }
    const excerpted = sizes.some((size) => size > LIMITS.listedValueBytes) || undefined;
    const shown = { ...showAsk(ask, brief), excerpted };
    excerpts -= jsonBytes(shown);
    if (excerpts < 0) break;
    asks.push(shown);
  }
  return asks;
}

export function summaryOf(
  journal: JournalReader,
  caller: Pick<Caller, "role">,
  askRoom: AskRoom = { whole: LIMITS.pageBytes, excerpts: LIMITS.requestBytes },
): Summary {
  const { state, status, values } = journal;
  const { id, traceId, agent, user, chat, forkedFrom, trial, metadata, turn, seq, outcome } = state;
  const since = isStaff(caller) ? waitingSince(journal) : undefined;
  return {
    id,
    traceId,
    agent,
    user,
    chat,
    forkedFrom,
    trial,
    metadata: metadata && values.read(metadata),
    title: state.title,
    turn,
    status: state.isHeld && !state.paused ? "waiting" : status,
    output: showOutput(journal, caller),
    reason: showReason(outcome, caller),
    asks: showAsks(journal, caller, askRoom),
    takeover: null,
    waitingSince: since === undefined ? undefined : iso(since),
    notice: isStaff(caller) ? noticeOf(journal)?.text : noticeOf(journal),

    usage: { ...state.account.spent },
    configVersion: state.current?.configVersion ?? "",
    seq,
    createdAt: iso(state.createdAt),
    updatedAt: iso(state.updatedAt),
    ...mergedOf(journal.features, ({ views }) => views?.task?.(journal, caller)),
  };
}
