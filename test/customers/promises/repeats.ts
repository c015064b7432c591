// No write was made twice unless somebody was told that it was a repeat.

import { isDeepStrictEqual } from "node:util";
import type { Conversation } from "../conversation.ts";
import { saidIn } from "../marks.ts";
import type { Write } from "../services.ts";
import type { Simulation } from "../simulation.ts";

const NODE_TOOLS = ["charge", "confirm"];

export function* noWriteIsRepeated(sim: Simulation) {
  for (const [index, write] of sim.writes.entries()) {
    const task = sim.record.get(write.taskId);
    const earlier = sim.writes.slice(0, index);
    const where = `${write.callId} in ${task.id}`;
    if (earlier.some(({ callId }) => callId === write.callId)) {
      yield ["one call took effect twice", where];
    } else if (earlier.some((each) => isRepeatOf(each, write, task)) && !wasTold(task, write)) {
      yield ["a write was made again, and nobody was told", where];
    }
  }
}

function isRepeatOf(earlier: Write, write: Write, task: Conversation): boolean {
  const isOriginals = earlier.taskId === task.forkedFrom && earlier.at < task.createdAt;
  const isSame = earlier.tool === write.tool && isDeepStrictEqual(earlier.args, write.args);
  const wasUndone = earlier.undoneAt <= write.at;
  // A graph rightly runs for each message, and only a mark shows that two runs were for the same one.
  const mayBeNewMessage =
    task.agent === "booking" &&
    NODE_TOOLS.includes(write.tool) &&
    saidIn(write.args.order).length === 0;
  return (earlier.taskId === task.id || isOriginals) && isSame && !wasUndone && !mayBeNewMessage;
}

/** The ask may be about the call itself, or about the call of the graph that made it. */
function wasTold(task: Conversation, { callId }: Write): boolean {
  const started = task.eventsOf("tool.started").find((event) => event.callId === callId);
  return task.eventsOf("ask.opened").some(({ ask, turn, path }) => {
    const isAbove = turn === started?.turn && started.path.startsWith(`${path}/`);
    const saysSo = ask.repeats || ask.fork?.repeats;
    const wasApproved = task.closingOf(ask.id)?.decision === "approve";
    return saysSo && wasApproved && (ask.callId === callId || isAbove);
  });
}
