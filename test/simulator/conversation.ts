// The promises about a conversation. They are judged from what the model was sent, what the API
// gave and what the people did, and never from the engine's own state.
import assert from "node:assert/strict";
import { spanIdOf } from "../../src/task/driver/attempts.ts";
import { FOR_STAFF, STAFF_REPLY } from "./outside.ts";

const ROUND_OF_CLERK = /(^|\/)clerk(#\d+)?\/round(#\d+)?$/;
const LONGEST_ID = 32;
const identifierIn = (text) => /SAID\d+X/.exec(JSON.stringify(text ?? ""))?.[0];

/** The text of the input that enters the conversation at an event, if one does. */
export const inputTakenAt = ({ takesMessage }, events) =>
  events.find(({ seq }) => seq === takesMessage)?.message.content;

/** Whether staff had the task, or replied in it, at some time between two events. */
function staffTookPart(events, from, to) {
  const earlier = events.filter(({ seq }) => seq <= to);
  const isTaken = earlier.findLast(({ type }) => /^task\.(takenOver|released|forked)/.test(type));
  const isReply = ({ message }) => message?.content === STAFF_REPLY;
  return (
    isTaken?.type === "task.takenOver" ||
    earlier.some((event) => event.seq > from && (event.type === "task.released" || isReply(event)))
  );
}

/** Whatever the user said and has not replaced is in each later prompt, and nothing that they replaced. */
export function forgotNothing({ task, agent, inputs, events, all, prompts }) {
  const heard = events.flatMap((event) => {
    const isInput = event.takesMessage !== undefined;
    const said = event.type === "ask.answered" && (event.said ?? event.value);
    const word = identifierIn(isInput ? inputTakenAt(event, events) : said);
    return word ? { word, isInput, seq: event.seq, turn: event.turn, path: event.path } : [];
  });
  // An edit also replaces the answers that were given from that message on.
  const asked = inputs.flatMap(({ input, replaced, seq: sentAt }) => {
    const from = heard.find(
      ({ word, seq, isInput }) => isInput && word === identifierIn(input) && seq >= sentAt,
    )?.seq;
    return replaced && from <= replaced.before ? { ...replaced, from } : [];
  });
  // An edit that would reach past staff's part in the conversation is only a new message. What it
  // meant to replace then stands, so a later edit of an older message would reach past staff too.
  const edits = asked.filter(({ before }) => {
    const edited = inputs.find(({ replaced }) => replaced?.before === before);
    return !asked.some(
      (edit) =>
        edit.before <= before &&
        edit.from >= edited.seq &&
        staffTookPart(events, edit.from, edit.before),
    );
  });
  // An edit that is still queued replaces nothing once staff have replied, or once their decision has
  // overtaken the answer that it was to replace.
  const whenTaken = edits.flatMap((edit) => {
    const cut = events.find(({ seq, cutsFrom }) => seq > edit.before && cutsFrom <= edit.from);
    const isOfAnswer = events.some(({ seq, type }) => seq === edit.from && type === "input.taken");
    const isOvertaken = isOfAnswer || staffTookPart(events, edit.before, Infinity);
    if (!isOvertaken) return edit;
    return cut ? { ...edit, after: cut.seq } : [];
  });
  const isReplaced = ({ seq }, by, moment) =>
    whenTaken.some((edit) => seq >= edit.from && seq <= edit.before && edit[moment] < by);
  // A cancel takes the messages that a takeover holds out of the prompt, so that no later turn acts on them.
  const isWithdrawn = ({ seq, isInput }, by) =>
    isInput && all("input.withdrawn").some((each) => seq < each.seq && each.seq < by);
  const bySpan = Map.groupBy(prompts, ({ headers }) => headers.get("traceparent").split("-")[2]);

  for (const round of all("run.started").filter(({ path }) => ROUND_OF_CLERK.test(path))) {
    const agentPath = round.path.replace(/\/[^/]+$/, "");
    const began = all("run.started").find(
      ({ path, turn }) => path === agentPath && turn === round.turn,
    );
    // An agent in a graph does not hear what other branches are told while it works.
    const known = heard.filter(
      ({ seq, path }) =>
        seq < round.seq &&
        (agent === "clerk" || seq < began.seq || path?.startsWith(`${agentPath}/`)),
    );
    for (const { messages, prompt } of bySpan.get(spanIdOf(task.id, round.turn, round.path)) ??
      []) {
      for (const said of known.filter((each) => !isReplaced(each, round.seq, "before"))) {
        const isKept =
          prompt.includes(said.word) ||
          isWithdrawn(said, round.seq) ||
          isCrowdedOut(said, messages[0], all("context.compacted"));
        assert.ok(
          isKept,
          `${said.word} is missing from the prompt of ${round.path} in turn ${round.turn}`,
        );
      }
      for (const { word } of known) {
        const isGone = known.every(
          (each) => each.word !== word || isReplaced(each, round.seq, "after"),
        );
        assert.ok(
          !isGone || !prompt.includes(word),
          `${word} was replaced, and is still in a prompt`,
        );
      }
    }
  }
}

/**
 * The identifiers of later entries have filled the room for them. Either a compaction kept the word
 * at first, or those entries were dropped along with it and filled that compaction's own list.
 */
function isCrowdedOut({ word, seq: saidAt }, system, compactions) {
  const isAccountedFor = ({ identifiers, digestBytes, seq }) =>
    identifiers?.includes(word) ||
    (seq > saidAt && identifiers?.length + LONGEST_ID >= digestBytes);
  if (!compactions.some(isAccountedFor)) return false;
  const listed = /newest first: (.*)/.exec(system.content)?.[1] ?? "";
  return compactions.some(({ digestBytes }) => listed.length + 140 > digestBytes * 0.75);
}

/** No view of a user's has a tool's result, a provider's error, a note or a colleague's id. */
export async function keptSecrets({ task, user, kind }, { rig }) {
  const views = {
    task: await task.view(user),
    list: rig.tenant.index.tasks(user, { limit: 99 }),
    events: await task.query("events", { after: 0 }, user),
    messages: await task.query("messages", {}, user),
    history: await task.query("historyPage", {}, user),
  };
  if (kind === "fork") assert.equal(views.task.status, 404, "a user can see a fork");
  for (const [name, view] of Object.entries(views))
    assert.ok(!JSON.stringify(view).includes(FOR_STAFF), `a user's ${name} has what is for staff`);
  assert.doesNotMatch(
    JSON.stringify(views.messages),
    /"by":"sam"/,
    "a user's messages have a staff id",
  );
}

/** No turn starts while staff have a task, and no question is put to anybody. */
export function keptQuiet({ events }) {
  let isTaken = false;
  for (const { type, ask } of events) {
    if (/^task\.(takenOver|released|forked)/.test(type)) isTaken = type === "task.takenOver";
    const speaks = type === "turn.started" || type === "input.taken" || ask?.kind === "question";
    assert.ok(!isTaken || !speaks, "the agent talked over staff");
  }
}

/** Only staff end a pause, and nothing new is begun during one. */
export function keptPause({ events }) {
  let isPaused = false;
  for (const { type, by } of events) {
    if (type === "task.paused") isPaused = true;
    if (/task\.(resumed|forked)/.test(type) || (type === "task.cancelled" && /admin|sam/.test(by)))
      isPaused = false;
    assert.ok(!isPaused || type !== "model.started", "a model was called during a pause");
  }
}
