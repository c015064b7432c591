// Each conversation has the outcome that its events give it, and the counts have each conversation once.

import type { Conversation } from "../conversation.ts";
import { ADMIN } from "../people.ts";
import type { Simulation } from "../simulation.ts";

export async function* countsMatch(sim: Simulation) {
  const get = async (path: string) => (await sim.api.get(ADMIN, path)).body;
  const real = sim.record.all.filter(({ forkedFrom }) => !forkedFrom);
  const stored = real.filter(({ goneAt }) => goneAt === undefined);
  const inbox = (await get("/inbox")).tasks.map(({ id }) => id);
  const { tasks } = await get("/tasks?limit=200");
  const { total } = await get(
    `/outcomes?from=${new Date(sim.clock.time - 300 * 86_400_000).toISOString()}`,
  );
  await sim.record.catchUp();

  const wanted = stored.map((task) => outcomeOf(task, inbox.includes(task.id)));
  for (const [index, { id }] of stored.entries()) {
    const { outcome } = tasks.find((listed) => listed.id === id) ?? {};
    if (outcome !== wanted[index])
      yield ["a task has the wrong outcome", `${id} is ${outcome}, not ${wanted[index]}`];
  }
  // A deleted task is still counted, unless it went before the Tenant had heard of it. None of those is open.
  const spare = Object.entries(total.outcomes).map(
    ([name, count]) => count - wanted.filter((each) => each === name).length,
  );
  if (spare.some((count) => count < 0) || spare[0] !== 0 || total.conversations > real.length)
    yield ["the counts differ from the conversations", JSON.stringify([total.outcomes, wanted])];
}

/** Caps begin empty in a backtest, and deleted tasks took their share, so only a config with none must come out the same. */
export async function* backtestAgrees(sim: Simulation) {
  // A task that ran under another config may rightly come out otherwise.
  const { version } = (await sim.api.get(ADMIN, "/config")).body;
  if (sim.isOn("caps") || !version.startsWith("1-")) return;
  const { found } = (await sim.api.post(ADMIN, "/backtests?limit=200", { config: sim.config }))
    .body;
  for (const each of found)
    yield ["a backtest of the live config finds a change", JSON.stringify(each)];
}

function outcomeOf(task: Conversation, isInInbox: boolean): string {
  const turn = task.eventsOf("turn.started", "turn.ended").at(-1);
  if (isInInbox || turn?.type === "turn.started") return "open";
  const answers = task
    .eventsOf("ask.answered")
    .filter(({ author, decision }) => author === "staff" && decision === "reply");
  if (task.staffReplies.length + answers.length + task.eventsOf("task.takenOver").length > 0)
    return "staff";

  const said = task.eventsOf("message.added").findLast(({ message }) => !message.note);
  // A rating stands through a follow-up.
  const spoken = task.eventsOf("message.added").filter(({ message }) => !message.note);
  const isInFollowUp = (event) =>
    task
      .eventsOf("turn.started")
      .some((started) => started.turn === event.turn && task.isFollowUp(started));
  const from = spoken.findLastIndex(
    (each) => each.message.author !== "agent" || !isInFollowUp(each),
  );
  const rating = spoken
    .slice(from)
    .map(
      ({ message, seq }, at, all) =>
        message.author === "agent" &&
        task
          .eventsOf("message.rated")
          .findLast(
            (rated) =>
              rated.messageId === message.id &&
              rated.seq > seq &&
              rated.seq < (all[at + 1]?.seq ?? Infinity),
          )?.rating,
    )
    .findLast(Boolean);
  // A follow-up that the customer has not answered leaves the outcome as it was, however it ends.
  const isUnasked = (event) =>
    isInFollowUp(event) &&
    !task.events.some(
      ({ turn, type, author, message }) =>
        turn === event.turn && ((type === "ask.answered" && author === "user") || message?.answers),
    );
  const asked = task.eventsOf("turn.ended").findLast((ended) => !isUnasked(ended));
  const review = task
    .eventsOf("review.finished")
    .findLast(({ of }) => of >= Math.max(said.seq, asked?.seq));
  const last = said.message.author === "agent" ? asked : turn;
  if (last?.status !== "done" || rating === "down" || review?.resolved === false)
    return "unresolved";
  return rating === "up" || review?.resolved ? "resolved" : "answered";
}
