import { z } from "zod";
import { jsonObject, jsonValue } from "../../expr/schema.ts";
import { spokenText } from "../../harness/model/prompt.ts";
import type { Ask, Outcome, Reason } from "../../run/events.ts";
import type { Values } from "../../run/values.ts";
import { bytesOf, NOTHING } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import { iso } from "../../util/time.ts";
import { type Caller, isStaff, mayAnswer } from "../access.ts";
import { openAsks } from "../commands/answer.ts";
import type { JournalReader } from "../journal/reader.ts";
import type { Takeover } from "../journal/takeover.ts";
import { STATUSES } from "../status.ts";
import { excerpting } from "./excerpts.ts";
import { waitingNotice } from "./notices.ts";

const reasonSchema = z.object({ code: z.string(), message: z.string() });

export const askSchema = z.object({
  id: z.string(),
  kind: z.enum(["approval", "question", "limit", "outcome", "undo"]),
  for: z.enum(["staff", "user"]),
  message: z.string(),
  decisions: z.array(z.string()),
  tool: z.string().optional(),
  callId: z.string().optional(),
  args: jsonValue.optional(),
  data: jsonValue.optional().describe("A question's input, or what a limited run has so far."),
  schema: jsonValue.optional().describe("What a reply, or edited arguments, must match."),
  repeats: z.literal(true).optional().describe("The call would do again what the task has done."),
  earlier: z
    .string()
    .optional()
    .describe("For a repeat, the sentence of its message that says so."),
  fork: z
    .object({
      of: z.string(),
      repeats: z.boolean(),
      made: z
        .array(z.string())
        .optional()
        .describe("The arguments of its latest calls to this tool."),
    })
    .optional()
    .describe("In a fork: the task that it copies, and whether that one already made this call."),
  handOff: z.literal(true).optional().describe("The question is that of the tool hand_off."),
  reason: reasonSchema.optional(),
  openedAt: z.iso.datetime().optional(),
  expiresAt: z.iso.datetime().optional(),
  excerpted: z
    .literal(true)
    .optional()
    .describe("A large value is only its beginning, as text. The ask.opened event has it whole."),
});
export type ShownAsk = z.infer<typeof askSchema>;

const usageSchema = z.object({
  modelCalls: z.int(),
  toolCalls: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int().describe("The input tokens that were read from a cache."),
  outputTokens: z.int(),
  costUsd: z.number(),
});

const takeoverSchema = z
  .object({ by: z.string(), name: z.string(), since: z.iso.datetime(), unanswered: z.boolean() })
  .partial();

export const summarySchema = z
  .object({
    id: z.string(),
    traceId: z.string(),
    agent: z.string(),
    user: z.string(),
    chat: z.string().optional(),
    forkedFrom: z.string().optional(),
    trial: z.literal(true).optional(),
    metadata: jsonObject.optional(),
    title: z.string().describe("The first 80 characters of its first message."),
    turn: z.int(),
    status: z.enum(STATUSES),
    output: jsonValue,
    reason: reasonSchema.nullable(),
    asks: z.array(askSchema),
    takeover: takeoverSchema.nullable().describe("Who has the task. A user gets only the name."),
    waitingSince: z.iso
      .datetime()
      .optional()
      .describe("Since when staff are needed. Only they get it."),
    notice: z.string().optional().describe("What to tell a user who can only wait."),
    ratings: z
      .object({ up: z.int(), down: z.int() })
      .optional()
      .describe("How many messages its user has rated each way, if any."),
    usage: usageSchema,
    configVersion: z.string(),
    seq: z.int().describe("Of its latest event."),
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: "Task" });
export type Summary = z.infer<typeof summarySchema>;

export function showAsk(
  ask: Ask & { openedAt?: number },
  { read }: Pick<Values, "read">,
): ShownAsk {
  const { args, data, schema, openedAt, expiresAt, ...plain } = ask;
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

function showTakeover(
  takeover: Takeover | undefined,
  caller: Pick<Caller, "role">,
): Summary["takeover"] {
  if (!takeover) return null;
  const { by, name, since, unanswered } = takeover;
  if (!isStaff(caller)) return { name };
  return { by, name, since: iso(since), unanswered: unanswered.length > 0 };
}

function waitingSince(journal: JournalReader): string | undefined {
  const oldest = openAsks(journal).find(({ ask }) => ask.for === "staff");
  const unansweredSince = journal.state.takeover?.unansweredSince;
  const since = Math.min(oldest?.ask.openedAt ?? Infinity, unansweredSince ?? Infinity);
  return since < Infinity ? iso(since) : undefined;
}

function ratingsIn({ ratings }: JournalReader["state"]): Summary["ratings"] {
  const all = Object.values(ratings);
  const up = all.filter(({ rating }) => rating === "up").length;
  return all.length > 0 ? { up, down: all.length - up } : undefined;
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
    const { kind, name } = run.spec;
    const isHandOff = run.ask.kind === "question" && kind === "tool" && name === "hand_off";
    const ask = { ...run.ask, handOff: isHandOff || undefined };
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
    status: state.takeover && !state.paused ? "waiting" : status,
    output: showOutput(journal, caller),
    reason: showReason(outcome, caller),
    asks: showAsks(journal, caller, askRoom),
    takeover: showTakeover(state.takeover, caller),
    waitingSince: isStaff(caller) ? waitingSince(journal) : undefined,
    notice: waitingNotice(journal),
    ratings: ratingsIn(state),
    usage: { ...state.account.spent },
    configVersion: state.current?.configVersion ?? "",
    seq,
    createdAt: iso(state.createdAt),
    updatedAt: iso(state.updatedAt),
  };
}
