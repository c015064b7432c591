import { mismatch } from "../../expr/schema.ts";
import { seqOfAsk } from "../../run/decide.ts";
import type { Answer, Ask } from "../../run/events.ts";
import type { Run } from "../../run/tree.ts";
import { type Json, parseJson } from "../../util/json.ts";
import { type Caller, isStaff, mayAnswer, type Refusal, refuse } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import type { JournalReader } from "../journal/reader.ts";

export interface Decision {
  askId: string;
  decision: string;
  value?: Json;
  note?: string;
}

const TAKES_VALUE = ["approve", "reply", "happened"];

export function answer(journal: Journal, caller: Caller, given: Decision): Refusal | undefined {
  const { askId, decision, value, note } = given;
  const opened = journal.store.event(seqOfAsk(askId) || 0);
  if (opened?.type !== "ask.opened" || opened.ask.id !== askId) {
    return refuse("not_found", "There is no such ask.");
  }
  if (!mayAnswer(caller, opened.ask)) return refuse("forbidden", "Only staff may answer this ask.");
  const run = journal.tree?.asking.get(askId);
  if (!run?.ask || isClosing(run)) return refuse("conflict", "This ask is closed.");

  const { decisions } = run.ask;
  if (!decisions.includes(decision))
    return invalid("decision", `must be one of ${decisions.join(", ")}`);
  if (value !== undefined && value !== null && !TAKES_VALUE.includes(decision)) {
    return invalid("value", `${decision} takes no value`);
  }
  const kept = decision === "approve" ? (value ?? undefined) : value;
  if (decision === "approve" && kept !== undefined && !isStaff(caller)) {
    return refuse("forbidden", "Only staff may change the arguments.");
  }
  const problem = decision === "reply" && replyProblem(journal, run.ask, value);
  if (problem) return invalid("value", problem);
  const ref = kept === undefined ? undefined : journal.values.keep(kept);
  record(journal, run, { decision, by: caller.id, value: ref, note });
  return undefined;
}

/** Its run is being stopped, and will close the ask in a moment. */
const isClosing = (run: Run): boolean => Boolean(run.stop) && run.ask?.kind !== "outcome";

export const openAsks = ({ tree }: Pick<JournalReader, "tree">): (Run & { ask: Ask })[] =>
  [...(tree?.asking.values() ?? [])].filter((run): run is Run & { ask: Ask } => !isClosing(run));

/** Takes a chat message as the answer to the user's oldest ask, if they have one. */
export function answerByMessage(
  journal: Journal,
  caller: Caller,
  { input, messageId }: { input: Json; messageId?: string },
): Refusal | "not an answer" | undefined {
  const theirs = openAsks(journal).filter(({ ask }) => ask.for === "user");
  const [oldest] = theirs;
  if (!oldest) return "not an answer";
  const { keep } = journal.values;
  const by = caller.id;
  const spoken = { by, said: keep(input), messageId };

  if (oldest.ask.kind === "question") {
    const problem = replyProblem(journal, oldest.ask, input);
    // A chat can only send text, so "5" may stand for 5.
    const parsed = problem && typeof input === "string" ? parseJson(input) : undefined;
    const value = parsed?.ok ? parsed.value : input;
    if (problem && replyProblem(journal, oldest.ask, value)) return invalid("input", problem);
    record(journal, oldest, { decision: "reply", value: keep(value), ...spoken });
  } else if (isConfirmation(input, journal.config.confirmWords)) {
    record(journal, oldest, { decision: "approve", ...spoken });
  } else {
    for (const run of theirs.filter(({ ask }) => ask.kind === "approval")) {
      record(journal, run, { decision: "reject", by, ...(run === oldest && spoken) });
    }
  }
  return undefined;
}

function isConfirmation(input: Json, words: string[]): boolean {
  if (typeof input !== "string" || input.length > 200) return false;
  const plain = (text: string): string =>
    text
      .trim()
      .toLowerCase()
      .replace(/[\p{P}\s]+$/u, "");
  return plain(input) !== "" && words.map(plain).includes(plain(input));
}

function replyProblem({ values }: Journal, ask: Ask, value: Json | undefined): string | undefined {
  if (value === undefined) return "a reply needs a value";
  return mismatch(ask.schema && values.read(ask.schema), value);
}

function record(journal: Journal, run: Run, given: Omit<Answer, "askId">): void {
  journal.append({ type: "ask.answered", askId: run.ask?.id ?? "", ...given }, { path: run.path });
}

const invalid = (path: string, message: string): Refusal =>
  refuse("invalid", `The answer is not valid. ${path}: ${message}`, [{ path, message }]);
