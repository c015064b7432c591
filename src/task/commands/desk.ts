// What staff do in somebody's conversation: take it over, reply in it, and hand it back.

import type { ShownMessage } from "../../api/message.ts";
import type { Upload } from "../../conversation/file.ts";
import { type Message, partsFrom } from "../../conversation/message.ts";
import { awaitsDecision } from "../../run/decide.ts";
import type { Event } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import { canonical } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { type Caller, commonPermissions, type Refusal, refuse } from "../access.ts";
import type { Timer } from "../driver/timers.ts";
import type { Journal } from "../journal/journal.ts";
import type { Input } from "../journal/state.ts";
import { inputFrom } from "../turn.ts";
import { showMessage } from "../views/messages.ts";
import { keepFiles, refuseFiles } from "./files.ts";
import { type Once, performOnce } from "./once.ts";
import { staffSpeaker } from "./speaker.ts";
import { cancelTurn } from "./steer.ts";

const SIDE_CALL = refuse("conflict", "A side call has no conversation.");

export function takeOver(
  journal: Journal,
  caller: Caller,
  { force, releaseAfterSeconds }: { force?: boolean; releaseAfterSeconds: number },
): Refusal | undefined {
  const { state, tree } = journal;
  const { takeover } = state;
  if (state.aside) return SIDE_CALL;
  if (takeover?.by === caller.id) return undefined;
  if (takeover && !force) {
    const colleague = takeover.name ?? takeover.by;
    return refuse("conflict", `${colleague} has this task. Send force to take it from them.`);
  }
  const isLeftOpen = tree && (awaitsDecision(tree.asking) || tree.root.stop);
  if (!takeover && !isLeftOpen) cancelTurn(journal, caller);
  const { name } = staffSpeaker(caller);
  journal.append({ type: "task.takenOver", by: caller.id, name, releaseAfterSeconds });
  return undefined;
}

export interface StaffReply {
  text: string;
  files?: Upload[];
  note?: boolean;
  once?: Once;
}

export function reply(
  journal: Journal,
  caller: Caller,
  { text, files, note, once }: StaffReply,
): ShownMessage | Refusal {
  if (journal.state.aside) return SIDE_CALL;
  const unfit = refuseFiles(journal, files);
  if (unfit) return unfit;
  function add(): Event {
    const message: Message = {
      role: "assistant",
      ...staffSpeaker(caller),
      parts: partsFrom(journal.values.keep(text), keepFiles(journal, files)),
      note: note || undefined,
    };
    return journal.append({ type: "message.added", message });
  }
  const added = performOnce(journal, caller, once, add);
  if (!("seq" in added)) return added;
  const said = { ...required(added.message, "the reply"), at: added.at };
  return showMessage({ ...added, message: said }, caller, journal);
}

export function release(
  journal: Journal,
  caller: Caller | undefined,
  { note }: { note?: string } = {},
): Refusal | undefined {
  const { takeover } = journal.state;
  if (!takeover) return refuse("conflict", "Nobody has this task.");
  const kept = note?.trim() ? journal.values.keep(note) : undefined;
  journal.append({ type: "task.released", by: caller?.id, note: kept });
  for (const input of asInputs(takeover.unanswered, journal))
    journal.append({ type: "input.received", ...input });
  return undefined;
}

export const releaseAfterSilence: Timer = {
  dueAt: ({ state: { takeover } }) =>
    takeover && takeover.activeAt + takeover.releaseAfterSeconds * 1000,
  fire: (journal) => void release(journal, undefined),
};

/** The messages become one input. A graph that cannot take them as one gets a turn for each. */
function asInputs(inputs: Input[], journal: Journal): Input[] {
  const last = inputs.at(-1);
  if (!last) return [];
  const permissions = inputs.map((each) => each.permissions).reduce(commonPermissions);
  const pieces = inputs
    .flatMap(({ pieces, messageSeq, input }) => pieces ?? { messageSeq, input })
    .slice(-LIMITS.queuedMessages);
  const graph = journal.configAt(last.configVersion).graphs[journal.state.agent];
  const input = inputFrom(pieces, graph, journal.values) ?? last.input;
  if (graph && pieces.length > 1 && canonical(input) === canonical(last.input)) {
    return inputs.length > 1 ? inputs.flatMap((each) => asInputs([each], journal)) : inputs;
  }
  // Each was listed for the guards as it was said, so their sum is not judged again.
  const isJudged = inputs.some((each) => each.isGuarded || each.pieces);
  return [
    { ...last, permissions, input, isGuarded: undefined, pieces: isJudged ? pieces : undefined },
  ];
}
