import type { Pinned } from "../../config/configs.ts";
import type { Config } from "../../config/schema.ts";
import type { Upload } from "../../conversation/file.ts";
import { contextParts, type Message, partsFrom } from "../../conversation/message.ts";
import { mismatch } from "../../expr/validate.ts";
import { required } from "../../util/assert.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import {
  type Caller,
  isRefusal,
  isStaff,
  mayStart,
  type Refusal,
  refuse,
  VISITOR,
} from "../access.ts";
import { askAnsweredBy, dropQueued } from "../intake.ts";
import type { Journal } from "../journal/journal.ts";
import { configName } from "../journal/names.ts";
import { messagesBetween } from "../views/log.ts";
import { isStillSince, stopAnswering } from "../while-waiting.ts";
import { answerByMessage } from "./answer.ts";
import { keepContext, keepFiles, refuseFiles } from "./files.ts";
import { type Idempotency, noteTaken, recognise } from "./idempotency.ts";
import { speakerOnUsersSide } from "./speaker.ts";
import { cancelTurn } from "./steer.ts";

/** A message on its way to a task. */
export interface Sending {
  input: Json;
  files?: Upload[];
  /** Data from the user's page, such as their cart. */
  context?: Json;
  clientMessageId?: string;
  /** Its client shows text and runs nothing, as a mail program does. */
  isTextOnly?: true;
  /** The deployment's current config, which the message's turn will pin. */
  config: Pinned;
  /** Fields of the message that a feature has declared. */
  marks?: Partial<Message>;
  /** The `seq` of the event that it replies to, if its client knows. It can approve only an ask that opened there. */
  repliesTo?: number;
  ifBusy?: "queue" | "interrupt" | "reject";
  once?: Idempotency;
  /** A chat client's own id for the message. */
  messageId?: string;
  /** The `seq` of the message that this one edits. That message and all later ones are removed. */
  replaces?: number;
  /** It has the same words and files as the message that it replaces. */
  isRegenerate?: boolean;
  /** The client wraps what the user wrote in text of its own, which comes first. */
  isWrapped?: boolean;
}

/** Takes a message, unless this very request has been taken before. */
export function send(journal: Journal, caller: Caller, sending: Sending): Refusal | undefined {
  const seen = recognise(journal, caller, sending.once);
  if (seen !== "new") return seen === "repeat" ? undefined : seen;
  const seq = addMessage(journal, caller, sending);
  if (isRefusal(seq)) return seq;
  noteTaken(journal, caller, sending.once);
  return undefined;
}

/** Adds a message to the log, as the answer to an open ask or else as an input. Returns its `seq`. */
export function addMessage(journal: Journal, caller: Caller, sending: Sending): number | Refusal {
  const { state, values } = journal;
  const unfit = refuseUsersFiles(journal, caller, sending) ?? refuseFiles(journal, sending.files);
  if (unfit) return unfit;
  const ask = askAnsweredBy(sending, journal);
  if (ask) return answerByMessage(journal, caller, ask, sending);

  const { config, permissions } = termsFor(journal, caller, sending);
  const refusal = refuseInput(journal, caller, sending, journal.compile(config));
  if (refusal) return refusal;
  const replacesFrom = sending.replaces && enteredFrom(journal, sending.replaces);
  const willCutFrom =
    sending.replaces && makeWayForEdit(journal, caller, sending.replaces, replacesFrom);
  // A message that is still queued has not reached the agent, so its regenerate counts as a new
  // message.
  const isRegenerate = (replacesFrom && sending.isRegenerate) || undefined;
  const isBusy = Boolean(journal.tree) && !state.isHeld;
  if (isBusy && sending.ifBusy === "interrupt") cancelTurn(journal, caller);

  const input = values.keep(sending.input);
  const files = keepFiles(journal, sending.files);
  const context = keepContext(journal, sending);
  const speaker = speakerOnUsersSide(caller, state);
  const message: Message = {
    role: "user",
    ...speaker,
    parts: [...partsFrom(input, files), ...contextParts(context)],
    queued: isBusy || (state.paused && !state.isHeld) || undefined,
    clientId: sending.messageId,
    clientMessageId: sending.clientMessageId,
    ...sending.marks,
  };
  const { seq } = journal.append({ type: "message.added", message });
  journal.pin(config);
  journal.append({
    type: "input.received",
    input,
    files,
    context,
    isTextOnly: sending.isTextOnly,
    inRecovery: config.restore && true,
    messageSeq: seq,
    author: speaker.author,
    by: caller.id,
    permissions,
    claims: caller.id === state.user ? values.keep(caller.claims) : undefined,
    secrets: caller.secrets ? values.keep(caller.secrets) : undefined,

    configVersion: config.version,
    messageId: sending.messageId,
    willCutFrom,
    replacesFrom,
    isRegenerate,
    visitorEndsAt: caller.id.startsWith(VISITOR) ? caller.expiresAt : undefined,
  });
  return seq;
}

/**
 * Returns the config and permissions that the input's turn will run under. Every turn of a trial
 * keeps those of its first turn.
 */
function termsFor(
  journal: Journal,
  caller: Caller,
  sending: Sending,
): { config: Pinned; permissions: Caller["permissions"] } {
  const { trial, current } = journal.state;
  if (!trial || !current) return { config: sending.config, permissions: caller.permissions };
  const { configVersion: version, permissions } = current;
  const text = required(journal.text(configName(version)), "the trial's config");
  return { config: { version, text, restore: sending.config.restore }, permissions };
}

function refuseUsersFiles(
  journal: Journal,
  caller: Caller,
  { files, config }: Sending,
): Refusal | undefined {
  if (!files?.length || isStaff(caller)) return undefined;
  const { agent } = journal.state;
  const { agents, graphs } = journal.compile(config);
  if ((agents[agent] ?? graphs[agent])?.files) return undefined;
  return refuse(
    "invalid",
    `"${agent}" takes no files, such as this ${files[0]?.type}. Send text only.`,
  );
}

/** Why the task cannot take this input now, if it cannot. */
function refuseInput(
  { state, tree }: Journal,
  caller: Caller,
  { input, ifBusy }: Sending,
  config: Config,
): Refusal | undefined {
  const { agent, isSideCall } = state;
  const entry = config.agents[agent] ?? config.graphs[agent];
  if (isSideCall && state.current)
    return refuse("conflict", "A side call takes no further message.");
  if (!mayStart(caller, entry, config)) {
    return refuse("conflict", `The config no longer has the agent "${agent}".`);
  }
  const problem = isSideCall ? undefined : mismatch(config.graphs[agent]?.input, input);
  if (problem) {
    return refuse("invalid", `The input is not valid. ${problem}`, [
      { path: "input", message: problem },
    ]);
  }
  if (tree && !state.isHeld && ifBusy === "reject")
    return refuse("conflict", "A turn is still open.");
  if (state.queue.length < LIMITS.queuedMessages) return undefined;
  const full = refuse("rate_limited", `${LIMITS.queuedMessages} messages are already queued.`);
  return { ...full, retryAfterSeconds: 10 };
}

/** The `seq` at which the first input from this message on entered the conversation, if any has. */
const enteredFrom = (journal: Journal, messageSeq: number): number | undefined =>
  messagesBetween(messageSeq - 1, Infinity, journal).find(
    ({ enteredAt, message }) =>
      enteredAt !== undefined && message.role === "user" && !message.answers,
  )?.enteredAt;

/**
 * Drops the queued messages that an edit replaces, and cancels the open turn if that is replaced too.
 * Returns the `seq` from which the conversation must be cut, if any of them had entered it. The cut
 * waits for the edit's own turn, since a write in flight must finish first.
 */
function makeWayForEdit(
  journal: Journal,
  caller: Caller,
  replaces: number,
  cut: number | undefined,
): number | undefined {
  dropQueued(journal, replaces);
  // An edit must not remove a message that staff have replied to, so such an edit counts as a new
  // message.
  const { isHeld, staffSeq = 0 } = journal.state;
  if (cut === undefined || isHeld || cut < staffSeq) return undefined;
  if (!journal.tree) return cut;
  // If the edit replaces only what was said while a call waited for staff, that call keeps waiting.
  if (isStillSince(cut, journal.state)) stopAnswering(journal);
  else cancelTurn(journal, caller);
  return cut;
}
