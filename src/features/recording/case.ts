import type { ShownEvent } from "../../api/event.ts";
import { eventsOfType } from "../../api/event.ts";
import type { Caller, Refusal } from "../../task/access.ts";
import { refuse } from "../../task/access.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { createdIn } from "../../task/journal/reader.ts";
import type { ShownCall } from "../../task/views/calls.ts";
import { callsIn, nodesIn } from "../../task/views/calls.ts";
import { present } from "../../task/views/events.ts";
import { unlessEmpty } from "../../util/json.ts";

/** A task as a case, which expects what the task did and stubs its tools with what they gave. */
export function caseOf(journal: JournalReader, caller: Caller): object | Refusal {
  const all = Array.from(journal.events(), (event) => present(event, caller, journal) ?? []).flat();
  const end = all.findIndex(isBeyondReplay);
  const events = end < 0 ? all : all.slice(0, end);
  const wholeTurns = Map.groupBy(all, ({ turn }) => turn);
  const turns = [...Map.groupBy(events, ({ turn }) => turn)].flatMap(
    ([turn, own]) => turnOf(own, wholeTurns.get(turn) ?? []) ?? [],
  );
  const [first] = eventsOfType(events, "input.received");
  if (!first || turns.length === 0)
    return refuse(
      "conflict",
      "The agent has finished no turn of this task, so there is nothing to expect.",
    );

  const { id, agent, title } = journal.state;
  const { user } = createdIn(journal);
  const remote = callsIn(events).filter(({ isRemote }) => isRemote);
  const stubs = Array.from(
    Map.groupBy(remote, ({ tool }) => tool),
    ([tool, calls]) => [tool, { calls: calls.map(stubbed) }],
  );
  return {
    name: `${title.replace(/\s+/g, " ")} (${id.slice(0, 8)})`,
    agent,
    user: user === "admin" ? undefined : user,
    permissions: first.permissions?.length ? first.permissions : undefined,
    claims: first.claims && Object.keys(first.claims).length > 0 ? first.claims : undefined,
    stubs: stubs.length > 0 ? Object.fromEntries(stubs) : undefined,
    turns,
  };
}

/** From here on the conversation depends on a person or on a clock, which a case cannot play. */
const isBeyondReplay = (event: ShownEvent): boolean =>
  event.type === "task.takenOver" ||
  event.type === "task.cancelled" ||
  (event.type === "input.received" && Boolean(event.isFollowUp)) ||
  (event.type === "ask.answered" && !event.by);

/** `own` are the turn's events that can be played again, and `whole` are all of them. */
function turnOf(own: ShownEvent[], whole: ShownEvent[]): object | undefined {
  const [started] = eventsOfType(own, "turn.started");
  const [ended] = eventsOfType(own, "turn.ended");
  const asks = eventsOfType(own, "ask.opened");
  const answers = eventsOfType(own, "ask.answered").map(({ decision, value, note }) => ({
    decision,
    value,
    note,
  }));
  if (!started || (!ended && asks.length <= answers.length)) return undefined;
  const staffReplies = whole.flatMap(({ message }) =>
    message?.author === "staff" && message.role === "assistant" && !message.note && message.content
      ? message.content
      : [],
  );
  return {
    input: started.input,
    answers: unlessEmpty(answers),
    expect: {
      status: ended?.status ?? "waiting",
      writes: callsIn(own).flatMap(({ tool, args, isWrite }) => (isWrite ? { tool, args } : [])),
      handsOff: asks.some(({ ask }) => ask.handOff),
      path: unlessEmpty(nodesIn(own)),
    },
    staffReplies: unlessEmpty(staffReplies),
  };
}

const stubbed = ({ args, ok, result, error = "It failed." }: ShownCall): object =>
  ok ? { args, result } : { args, error };
