import { eventsOfType, type ShownEvent } from "../../../api/event.ts";
import { clip, textOf } from "../../../util/text.ts";
import type { Rig } from "../../rig.ts";

const MAX_QUOTE_BYTES = 200;
const quote = (value: unknown): string => clip(JSON.stringify(value ?? null), MAX_QUOTE_BYTES);

/** Tells what was said and called in each chat of a run. A chat with no call is left out. */
export async function storyOf(rigs: Rig[]): Promise<string> {
  const chats: string[] = [];
  for (const [index, task] of rigs.flatMap(({ tasks }) => tasks).entries()) {
    const events = await task.events();
    if (eventsOfType(events, "run.started").some(({ run }) => run.kind === "tool"))
      chats.push(
        [`chat ${index + 1}`, ...events.flatMap((event) => linesOf(event, events))].join("\n  "),
      );
  }
  return chats.join("\n");
}

function linesOf(event: ShownEvent, events: ShownEvent[]): string[] {
  if (event.type === "ask.answered") return [`an ask is answered: ${event.decision}`];
  if (event.message?.role === "user") return [`user: ${textOf(event.message.content)}`];
  if (event.type !== "run.started" || event.run.kind !== "tool") return [];
  const { name, input } = event.run;
  const end = eventsOfType(events, "tool.finished").find(
    ({ turn, path }) => turn === event.turn && path === event.path,
  );
  const outcome = end?.ok ? quote(end.result) : (end?.reason?.message ?? "it has not ended");
  return [`${name} ${JSON.stringify(input)} → ${outcome}`];
}
