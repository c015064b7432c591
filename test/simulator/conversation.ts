// The promises about a conversation. They are judged from what the model was sent, what the API
// gave and what the people did, and never from the engine's own state.
import assert from "node:assert/strict";
import { spanIdOf } from "../../src/task/driver/attempts.ts";
import { FOR_STAFF } from "./outside.ts";

const ROUND_OF_CLERK = /(^|\/)clerk(#\d+)?\/round(#\d+)?$/;
const identifierIn = (text) => /SAID\d+X/.exec(JSON.stringify(text ?? ""))?.[0];

/** Whatever the user said and has not replaced is in each later prompt, and nothing that they replaced. */
export function forgotNothing({ task, agent, inputs, events, all, prompts }) {
  const heard = events.flatMap((event) => {
    const isInput = event.type === "turn.started" || event.type === "input.taken";
    const said = event.type === "ask.answered" && (event.said ?? event.value);
    const word = identifierIn(isInput ? event.input : said);
    return word ? { word, isInput, seq: event.seq, turn: event.turn, path: event.path } : [];
  });
  // An edit also replaces the answers that were given from that message on.
  const edits = inputs.flatMap(({ input, replaced, seq: sentAt }) => {
    const from = heard.find(
      ({ word, seq, isInput }) => isInput && word === identifierIn(input) && seq >= sentAt,
    )?.seq;
    return replaced && from <= replaced.before ? { ...replaced, from } : [];
  });
  const isReplaced = ({ seq }, by, moment) =>
    edits.some((edit) => seq >= edit.from && seq <= edit.before && edit[moment] < by);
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
          isCrowdedOut(said.word, messages[0], all("context.compacted"));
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

/** A compaction kept the word, and newer identifiers have since filled the room for them. */
function isCrowdedOut(word, system, compactions) {
  if (!compactions.some(({ identifiers }) => identifiers?.includes(word))) return false;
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
    history: await task.query("history", undefined, user),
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

/** Only staff end a pause, and nothing new is begun during one. */
export function keptPause({ events }) {
  let isPaused = false;
  for (const { type, by } of events) {
    if (type === "task.paused") isPaused = true;
    if (/task\.(resumed|forked)/.test(type) || (type === "task.cancelled" && by === "admin"))
      isPaused = false;
    assert.ok(!isPaused || type !== "model.started", "a model was called during a pause");
  }
}
