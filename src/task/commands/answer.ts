import type { Pinned } from "../../config/configs.ts";
import { contextParts, type Message, partsFrom } from "../../conversation/message.ts";
import type { Issue } from "../../expr/checker.ts";
import { mismatch, mismatchByField } from "../../expr/validate.ts";
import { problemWithEdit } from "../../harness/tool/authorisation.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import { runContextOf } from "../../run/context.ts";
import { seqOfAsk } from "../../run/decide.ts";
import type { Answer, Ask } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import { firstOf } from "../../run/feature.ts";
import type { Run } from "../../run/tree.ts";
import type { Ref } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { type Json, parseJson } from "../../util/json.ts";
import { textOf } from "../../util/text.ts";
import { type Caller, isStaff, mayAnswer, type Refusal, refuse } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import type { JournalReader } from "../journal/reader.ts";
import { askOf } from "../journal/reader.ts";
import { isConfirmation } from "./confirmation.ts";
import { keepContext, keepFiles } from "./files.ts";
import type { Sending } from "./send.ts";
import { speakerOnUsersSide, staffSpeaker } from "./speaker.ts";

export interface Decision {
  askId: string;
  decision: string;
  value?: Json;
  note?: string;
  /** The deployment's current config, which must still have the tool that is approved. */
  config: Pinned;
}

const TAKES_VALUE = ["approve", "reply", "happened", "result"];

export function answer(journal: Journal, caller: Caller, given: Decision): Refusal | undefined {
  const { askId, decision, value, note } = given;
  const asked = askOf(askId, journal);
  if (!asked) return refuse("not_found", "There is no such ask.");
  if (!mayAnswer(caller, asked)) return refuse("forbidden", "Only staff may answer this ask.");
  const run = journal.tree?.asking.get(askId);
  if (!run || !isAsking(run) || isOverdue(run, journal))
    return refuse("conflict", "This ask is closed.");

  const { decisions } = run.ask;
  if (!decisions.includes(decision))
    return invalid("decision", `must be one of ${decisions.join(", ")}`);
  if (value !== undefined && value !== null && !TAKES_VALUE.includes(decision)) {
    return invalid("value", `${decision} takes no value`);
  }
  const withdrawn = decision === "approve" && refuseWithdrawnTool(journal, run, given.config);
  if (withdrawn) return withdrawn;
  const isEdit = decision === "approve" && value !== undefined;
  if (isEdit && value !== null && !isStaff(caller)) {
    return refuse("forbidden", "Only staff may change the arguments.");
  }
  const problem = isEdit
    ? editProblem(journal, run, value)
    : decision === "reply" && replyProblem(journal, run.ask, value);
  if (problem)
    return invalid("value", problem, isEdit ? [] : issuesOfFields(journal, run.ask, value));
  const barred = refuseAnswer(run, given, caller, journal);
  if (barred) return barred;
  const ref = value === undefined ? undefined : journal.values.keep(value);
  if (ref !== undefined && decision === "reply" && run.ask.for === "user") {
    addAnswer(journal, caller, run, ref, { path: run.path });
  }
  recordAnswer(journal, caller, run, { decision, value: ref, note });
  return undefined;
}

const refuseAnswer: NonNullable<Feature["refuseAnswer"]> = (run, given, caller, journal) =>
  firstOf(journal.features, (feature) => feature.refuseAnswer?.(run, given, caller, journal));

export type Asking = Run & Required<Pick<Run, "ask">>;

/**
 * Whether the run's ask can be answered. A run that is being stopped is about to close its ask,
 * unless it must first learn what became of its write.
 */
const isAsking = (run: Run): run is Asking =>
  run.ask !== undefined &&
  !run.ask.isClaimed &&
  (!run.stop || Boolean(run.kind.effect?.(run.state)));

/** An ask's expiry is recorded by an alarm, which may be late, and not at all during a pause. */
const isOverdue = ({ ask }: Asking, journal: Pick<JournalReader, "now">): boolean =>
  (ask.expiresAt ?? Infinity) <= journal.now();

/**
 * A turn keeps the config that it began with, but a tool may have been taken out since in order to stop
 * its use. A trial has a config of its own, and an undo must be able to finish what was begun.
 */
function refuseWithdrawnTool(journal: Journal, run: Asking, config: Pinned): Refusal | undefined {
  const { tool, undoes } = required(toolStateOf(run), "a call to approve").spec;
  const { catalog, tools } = journal.compile(config);
  // If the turn would call this tool at a URL, the current config must still have it as an HTTP
  // tool. A tool in code with the same name does not count.
  const isKept = journal.config.tools[tool]?.http ? tools[tool]?.http : catalog[tool];
  if (journal.state.trial || undoes || isKept) return undefined;
  return refuse(
    "conflict",
    `The config no longer has the tool "${tool}", so this can only be rejected.`,
  );
}

export const openAsks = ({ tree }: Pick<JournalReader, "tree">): Asking[] =>
  [...(tree?.asking.values() ?? [])].filter(isAsking);

/** The runs that wait for the task's user, oldest first. */
export const usersAsks = (journal: Pick<JournalReader, "tree">): Asking[] =>
  openAsks(journal).filter(({ ask }) => ask.for === "user");

/**
 * The ask that the user's next message answers. A question comes first, since only words can answer it.
 * A call to a tool in the browser is answered by a program, and never by a message.
 */
export function askInTurn(journal: Pick<JournalReader, "tree" | "now">): Asking | undefined {
  const open = usersAsks(journal).filter(
    (run) => run.ask.kind !== "client" && !isOverdue(run, journal),
  );
  return open.find(({ ask }) => ask.kind === "question") ?? open[0];
}

/** Takes a message as the answer to an ask of the user's. Returns the message's `seq`. */
export function answerByMessage(
  journal: Journal,
  caller: Caller,
  oldest: Asking,
  sending: Sending,
): number | Refusal {
  const { files, context, messageId, clientMessageId, isWrapped } = sending;
  // A photo alone is an answer too.
  const input =
    files && sending.input === "" ? files.map(({ name }) => name).join(", ") : sending.input;
  const said = journal.values.keep(input);
  const spoken = { said, messageId };
  const sent = { clientId: messageId, clientMessageId, files, context, ...sending.marks };
  const asWords = { ...sent, path: oldest.path };

  if (oldest.ask.kind === "question") {
    const value = readingsOf(input, oldest.ask, journal).find(
      (each) => !replyProblem(journal, oldest.ask, each),
    );
    const problem = value === undefined && replyProblem(journal, oldest.ask, input);
    const isTyped = typeof input === "string" && input.trim() !== "";
    if (problem && !isTyped) return invalid("input", problem);
    const seq = addAnswer(journal, caller, oldest, said, asWords);
    // A run whose ask is closed with no answer puts its question again.
    if (value === undefined)
      journal.append({ type: "ask.closed", askId: oldest.ask.id }, { path: oldest.path });
    else
      recordAnswer(journal, caller, oldest, {
        decision: "reply",
        value: journal.values.keep(value),
        ...spoken,
      });
    return seq;
  }

  const approvals = usersAsks(journal).filter(({ ask }) => ask.kind === "approval");
  const ownWords =
    isWrapped && typeof input === "string" ? input.trimEnd().split("\n").at(-1) : input;
  // A "yes" with a file does not approve. The file may set a condition, and a message that only
  // approves never reaches the model.
  const isYes = !files && isConfirmation(ownWords, journal.config.confirmWords);
  const isToAnother =
    isYes && (sending.repliesTo ?? seqOfAsk(oldest.ask.id)) !== seqOfAsk(oldest.ask.id);
  if (isToAnother || seqOfAsk(oldest.ask.id) < journal.state.toldSeq) {
    // The user has been told something since this approval was put, or replies to something else, so a "yes" may answer that
    // instead. The message approves nothing, and the call asks again once its ask is closed.
    const seq = addAnswer(journal, caller, oldest, said, { ...sent, isToStaff: true });
    for (const { ask, path } of approvals)
      journal.append({ type: "ask.closed", askId: ask.id }, { path });
    return seq;
  }

  if (isYes) {
    const barred =
      refuseWithdrawnTool(journal, oldest, sending.config) ??
      refuseAnswer(oldest, { decision: "approve", config: sending.config }, caller, journal);
    if (barred) return barred;
    const seq = addAnswer(journal, caller, oldest, said, sent);
    recordAnswer(journal, caller, oldest, { decision: "approve", ...spoken });
    return seq;
  }
  const seq = addAnswer(journal, caller, oldest, said, asWords);
  for (const run of approvals) {
    recordAnswer(journal, caller, run, { decision: "reject", ...(run === oldest && spoken) });
  }
  return seq;
}

/** What a message may stand for. A chat can only send text, so "5" may mean 5, and "Large" the choice "large". */
function readingsOf(input: Json, { schema }: Ask, { values }: Journal): Json[] {
  if (typeof input !== "string") return [input];
  const parsed = parseJson(input);
  const choices = [(schema && values.read(schema).enum) ?? []].flat();
  const isTyped = (choice: Json): boolean =>
    textOf(choice).toLowerCase() === input.trim().toLowerCase();
  return [input, ...(parsed.ok ? [parsed.value] : []), ...choices.filter(isTyped)];
}

/**
 * Edited arguments are checked before the answer is recorded, so that a mistake in them leaves the
 * approval open.
 */
function editProblem(journal: Journal, run: Asking, args: Json): string | undefined {
  if (args === null) return "give the new arguments as an object, or leave value out";
  const tool = run.ask.tool && journal.config.catalog[run.ask.tool];
  const turn = journal.contextAt(journal.now());
  return tool && problemWithEdit(args, tool, { ...runContextOf(run, turn), ...turn });
}

function replyProblem({ values }: Journal, ask: Ask, value: Json | undefined): string | undefined {
  if (value === undefined || (value === null && !ask.schema)) return "a reply needs a value";
  if (typeof value === "string" && !value.trim()) return "a reply cannot be blank";
  return mismatch(ask.schema && values.read(ask.schema), value);
}

/** A form marks the fields that these name. */
const issuesOfFields = ({ values }: Journal, { schema }: Ask, value: Json = null): Issue[] =>
  (schema ? mismatchByField(values.read(schema), value) : []).map(([name, message]) => ({
    path: `value.${name}`,
    message,
  }));

/**
 * Adds a message that answers an ask to the log, and returns its `seq`. A message that only
 * approves is given no `path`, which keeps it out of the model's prompt.
 */
function addAnswer(
  journal: Journal,
  caller: Caller,
  { ask }: Asking,
  words: Ref,
  { files, context, ...more }: Partial<Message> & Pick<Sending, "files" | "context">,
): number {
  const speaker = speakerOnUsersSide(caller, journal.state);
  const message: Message = {
    role: "user",
    ...speaker,
    parts: [
      ...partsFrom(words, keepFiles(journal, files)),
      ...contextParts(keepContext(journal, { context })),
    ],
    answers: ask.id,

    ...more,
  };
  return journal.append({ type: "message.added", message }).seq;
}

function recordAnswer(
  journal: Journal,
  caller: Caller,
  { ask, path }: Asking,
  given: Omit<Answer, "askId">,
): void {
  const speaker =
    ask.for === "user" ? speakerOnUsersSide(caller, journal.state) : staffSpeaker(caller);
  journal.append(
    {
      type: "ask.answered",
      askId: ask.id,
      ...given,
      ...speaker,
      by: caller.id,
    },
    { path },
  );
}

const invalid = (path: string, message: string, more: Issue[] = []): Refusal =>
  refuse("invalid", `The answer is not valid. ${path}: ${message}`, [{ path, message }, ...more]);
