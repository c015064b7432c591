import type { Message } from "../../conversation/message.ts";
import { contextOf, filesOf, textsOf } from "../../conversation/message.ts";
import type { Entry, SpokenEntry } from "../../harness/context/transcript.ts";
import type { Event } from "../../run/events.ts";
import { CANCELLED } from "../../run/events.ts";
import type { Tree } from "../../run/tree.ts";
import { NOTHING } from "../../run/values.ts";
import type { Input, Piece } from "../../task/journal/state.ts";
import { retitle } from "../../task/journal/state.ts";
import { endsTurn, type Timeline } from "../../task/journal/timeline.ts";
import { transcribeInput } from "../../task/journal/transcribe.ts";
import { answeringRunOf } from "../../task/while-waiting.ts";
import { required } from "../../util/assert.ts";
import { canonical, unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { paragraphs, textOf } from "../../util/text.ts";
import type { Unchecked } from "./state.ts";
import { roleIn } from "./state.ts";

export function foldGuards(event: Event, task: Timeline, taken: Input | undefined): void {
  const { guards } = task.state.shared;
  if (event.message?.role === "user" || event.type === "ask.answered" || endsTurn(event))
    guards.isDown = false;
  if (taken) foldInput(taken, event, task);
  if (event.message?.isGuarded) foldAnswerInWords(event.message, event, task);
  if (endsTurn(event)) deferWithheld(task);

  switch (event.type) {
    case "answer.withheld":
      foldWithheld(event, task);
      break;
    case "ask.answered":
      guards.withheld = guards.withheld.filter(({ answer }) => answer.askId !== event.askId);
      break;
    case "guard.judged":
      foldJudgement(event, task);
      break;
    case "guard.deferred":
      foldDeferral(event, task);
      break;
    case "task.forked":
      reopenUnrecorded(task);
      break;
    case "input.entered":
      foldEdit(event, task);
      break;
  }
}

function add(said: Unchecked, { state, tree }: Timeline): void {
  state.shared.guards.unchecked.push({ after: state.speech.last, ...said });
  tree?.touched.add(tree.root);
}

function foldInput(input: Input, event: Event, task: Timeline): void {
  const { guards } = task.state.shared;
  const { seq, turn, type, edit, cutsFrom = Infinity } = event;
  const { messageSeq: id, input: words, files, context, pieces = [] } = input;
  const as = type === "turn.started" ? "input" : "duringWait";
  const awaited = type === "input.joined" ? undefined : ({ turn, as } as const);
  if (awaited) restoreDeferred(seq, task);
  if (edit) guards.edit = { ...edit, input, opensTurn: as === "input" };
  if (input.isGuarded) {
    guards.unchecked = guards.unchecked.filter((each) => each.seq < cutsFrom);
    add({ id, seq, words, files, context, awaited }, task);
  }
  if (awaited) foldHandedBack(pieces, event, task);
}

/** The turn waits for the messages that staff hand back, and owes a reply to each one that is refused. */
function foldHandedBack(pieces: Piece[], { type, turn }: Event, task: Timeline): void {
  const { guards } = task.state.shared;
  const isPiece = ({ id }: Unchecked): boolean =>
    pieces.some(({ messageSeq }) => messageSeq === id);
  for (const said of guards.untold?.filter(isPiece) ?? []) add(said, task);
  guards.untold = guards.untold?.filter((said) => !isPiece(said));
  const as = type === "turn.started" ? "piece" : "pieceDuringWait";
  for (const said of guards.unchecked.filter(isPiece)) said.awaited = { turn, as };
}

/** Puts what could not be checked back into the transcript, just before the input that enters at `inputSeq`. */
function restoreDeferred(inputSeq: number, task: Timeline): void {
  const { guards, conversation } = task.state.shared;
  const { entries } = conversation;
  const seq = inputSeq - 1;
  for (const { id, entry } of guards.deferred.splice(0).sort((a, b) => a.id - b.id)) {
    entries.splice(1 + entries.findLastIndex((each) => each.seq <= seq), 0, { ...entry, seq });
    const { content: words, files, context } = entry;
    add({ id, seq, words, files, context, wasDeferred: true }, task);
  }
}

function foldAnswerInWords(message: Message, { seq, turn }: Event, task: Timeline): void {
  const { state, tree, values } = task;
  const [words = NOTHING] = textsOf(message);
  const files = unlessEmpty(filesOf(message));
  const said = { id: seq, seq, words, files, context: contextOf(message) };
  if (message.path || message.isToStaff) {
    const dialogue = message.path ? state.shared.dialogue.pop() : undefined;
    add({ ...said, awaited: { turn, as: "answer" }, dialogue }, task);
  } else {
    // The user is replying to an approval's text. That is not in the log of messages, so it is read
    // from the ask.
    const question = tree?.asking.get(message.answers ?? "")?.ask?.message;
    add({ ...said, awaited: { turn, as: "approval" }, after: values.keep(question ?? "") }, task);
  }
}

function foldWithheld({ seq, turn, path, answer }: Event<"answer.withheld">, task: Timeline): void {
  const { guards } = task.state.shared;
  const said = { id: seq, seq, awaited: { turn, as: "answer" } } as const;
  const ask = task.tree?.asking.get(answer.askId)?.ask;
  if (ask?.kind === "client") {
    const { keep, read } = task.values;
    const words = keep(
      paragraphs(answer.note, answer.value !== undefined && textOf(read(answer.value))),
    );
    add({ ...said, words, after: keep(ask.message), isResult: true }, task);
  } else if (answer.note) {
    add({ ...said, words: task.values.keep(answer.note) }, task);
  }
  const after = required(guards.unchecked.at(-1), "words to wait for").id;
  guards.withheld.push({ after, path: required(path, "the path of an ask"), answer });
  claim(answer.askId, true, task);
}

/** An agent hears an answer only as the result of its question. If the turn ends before the check, the next must hear it instead. */
function deferWithheld({ state }: Timeline): void {
  const { guards } = state.shared;
  guards.withheld = [];
  if (!state.current?.isRunByAgent) return;
  const unheard = guards.unchecked.flatMap(({ id, dialogue }) =>
    dialogue ? { id, entry: dialogue.entry } : [],
  );
  guards.unchecked = guards.unchecked.filter(({ dialogue }) => !dialogue);
  guards.deferred = [...guards.deferred, ...unheard].slice(-LIMITS.queuedMessages);
}

function claim(askId: string, isClaimed: boolean, { tree }: Timeline): void {
  const ask = tree?.asking.get(askId)?.ask;
  if (ask) ask.isClaimed = isClaimed;
}

/** A fork may begin between a verdict and the answer that it let through, which nothing would then record. */
function reopenUnrecorded(task: Timeline): void {
  const { guards } = task.state.shared;
  const unrecorded = guards.withheld.filter(
    ({ after }) => !guards.unchecked.some(({ id }) => id === after),
  );
  for (const { answer } of unrecorded) claim(answer.askId, false, task);
  guards.withheld = guards.withheld.filter((each) => !unrecorded.includes(each));
}

function takeUnchecked(id: number, { state, tree }: Timeline): Unchecked | undefined {
  const { guards } = state.shared;
  const said = guards.unchecked.findLast((each) => each.id === id);
  guards.unchecked = guards.unchecked.filter((each) => each !== said);
  if (guards.unchecked.length === 0) tree?.touchAll(tree.root);
  return said;
}

/** Takes words out of the transcript, and opens again the asks that they would have answered. Returns their entry. */
function remove(said: Unchecked, task: Timeline): SpokenEntry {
  const { guards, conversation } = task.state.shared;
  for (const { after, answer } of guards.withheld)
    if (after === said.id) claim(answer.askId, false, task);
  guards.withheld = guards.withheld.filter(({ after }) => after !== said.id);

  // A release may have repeated a held message at the end of the transcript, so there can be two
  // entries for it.
  const isOwn = (entry: Entry): entry is SpokenEntry =>
    entry.role !== "assistant" &&
    entry.role !== "note" &&
    entry.seq >= said.seq &&
    canonical(entry.content) === canonical(said.words);
  const own = conversation.entries.filter(isOwn);
  const isAgain = (entry: SpokenEntry): boolean =>
    said.awaited?.as === "piece" && entry === own.at(-1);
  const gone: Entry[] = own.filter((entry) => entry.seq === said.seq || isAgain(entry));
  conversation.entries = conversation.entries.filter((entry) => !gone.includes(entry));
  const { seq, words: content, files, context } = said;
  return { role: own[0]?.role ?? "user", seq, content, files, context };
}

function foldJudgement({ id, turn, reply, refuses }: Event<"guard.judged">, task: Timeline): void {
  const {
    state: { shared },
    tree,
  } = task;
  const said = takeUnchecked(id, task);
  if (!said) return;
  const role = roleIn(turn, said);
  if (reply === undefined) {
    if (!said.dialogue || !role) return;
    shared.dialogue = [...shared.dialogue, said.dialogue].sort((a, b) => a.entry.seq - b.entry.seq);
    return;
  }
  shared.refused.push(id);
  remove(said, task);
  if (!refuses) {
    const untold = [...(shared.guards.untold ?? []), { ...said, untoldReply: reply }];
    shared.guards.untold = untold.slice(-LIMITS.queuedMessages);
  }
  if (!tree || !role || role === "piece" || role === "pieceDuringWait") return;
  // What waits for staff must outlast a refusal.
  const needsStaff =
    task.state.isHeld || tree.asking.values().some(({ ask }) => ask?.for === "staff");
  if (role === "duringWait") cancelAnswer(tree);
  else if (role === "input" || !needsStaff)
    tree.stop(tree.root, { status: "failed", reason: { code: "refused", message: reply } });
}

function foldDeferral({ id, turn, reason }: Event<"guard.deferred">, task: Timeline): void {
  const {
    state: {
      shared: { guards },
    },
    tree,
  } = task;
  const said = required(takeUnchecked(id, task), "words to defer");
  const role = roleIn(turn, said);
  const entry = remove(said, task);
  if (!said.isResult)
    guards.deferred = [...guards.deferred, { id, entry }].slice(-LIMITS.queuedMessages);
  if (!tree || !role) return;
  // A turn that waits for its own input has done nothing yet, so nothing is undone when it fails.
  if (role === "input" || role === "piece") {
    tree.stop(tree.root, { status: "failed", reason });
    return;
  }
  const isDuringWait = role === "duringWait" || role === "pieceDuringWait";
  if (isDuringWait) cancelAnswer(tree);
  // A spent budget is no failure of the call that waits, so its user is told to wait, as they are with no guard.
  guards.isDown = !isDuringWait || (reason.code !== "daily" && reason.code !== "userDaily");
}

function cancelAnswer(tree: Tree): void {
  const answering = answeringRunOf(tree);
  if (answering) tree.stop(answering, CANCELLED);
}

function foldEdit(event: Event<"input.entered">, { state, values }: Timeline): void {
  const { guards, conversation } = state.shared;
  const { input, opensTurn } = required(guards.edit, "an edit that waits");
  guards.edit = undefined;
  const { cutsFrom } = event;
  if (cutsFrom === undefined) return;
  transcribeInput(input, event, state.shared, values);
  retitle(state, input, event, values);
  if (opensTurn) conversation.goal = event.seq;
}
