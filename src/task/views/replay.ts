import type { Pinned } from "../../config/configs.ts";
import type { Config } from "../../config/schema.ts";
import type { Prompt } from "../../harness/model/prompt.ts";
import { decide, type Move } from "../../run/decide.ts";
import type { Event } from "../../run/events.ts";
import { deciderOf } from "../../run/tree.ts";
import { canonical } from "../../util/json.ts";
import { type Caller, type Refusal, refuse } from "../access.ts";
import { valuesIn } from "../journal/names.ts";
import type { JournalReader } from "../journal/reader.ts";
import { createdIn } from "../journal/reader.ts";
import { Timeline } from "../journal/timeline.ts";
import { type Difference, differenceInTool, differenceOf } from "./difference.ts";

/** Yields each event with the task as it stood just before that event. It stores nothing. */
export function* walk(journal: JournalReader): Generator<[Event, Timeline]> {
  const timeline = new Timeline(createdIn(journal), valuesIn(journal), journal.features);
  for (const event of journal.events(1)) {
    yield [event, timeline];
    timeline.fold(event);
  }
}

/** What the run that decided an event would do in its place, under a config. */
function moveAt(event: Event, timeline: Timeline, config: Config): Move | undefined {
  const { decided, type, path = "" } = event;
  const run = timeline.tree?.runs.get(
    typeof decided === "string" ? decided : deciderOf(type, path),
  );
  return run && decide(run, timeline.context(config, event.at));
}

export const pinnedIn = (timeline: Timeline, journal: JournalReader): Config =>
  journal.configAt(timeline.state.current?.configVersion ?? "");

/** A move as the event that it would be, less its place in the journal. */
function bodyOf(move: Move | undefined, path: string | undefined): object | undefined {
  if (move && "record" in move) return { ...move.record, path: move.path };
  return move && "attempt" in move
    ? { ...move.attempt.started, reserved: move.reserved, path }
    : undefined;
}

/**
 * Gives an event in the form in which replay compares it. The reserved cost and input are left out,
 * since a new price or estimate changes those but not what the call does. So are the fields of an ask
 * that only describe it.
 */
const essence = (body: { type?: string; reserved?: object; ask?: object } | undefined): string =>
  canonical({
    ...body,
    reserved: { ...body?.reserved, costUsd: undefined, inputTokens: undefined },
    ask: { ...body?.ask, expiresAt: undefined, handOff: undefined },
  });

export function replay(
  journal: JournalReader,
  _caller: Caller,
  { config }: { config?: Pinned },
): { same: true } | { same: false; difference: Difference } {
  const current = config && journal.compile(config);
  for (const [event, timeline] of walk(journal)) {
    if (!event.decided) continue;
    const { seq, at, turn, decided, message, card, ...recorded } = event;
    const pinned = pinnedIn(timeline, journal);
    const move = moveAt(event, timeline, current ?? pinned);
    const replayed = bodyOf(move, typeof decided === "string" ? decided : event.path);
    if (essence(replayed) === essence(recorded)) {
      const difference = current && differenceInTool(event, pinned, current);
      if (difference) return { same: false, difference };
      continue;
    }

    const original = current && moveAt(event, timeline, pinned);
    const isFaithful = essence(bodyOf(original, event.path)) === essence(recorded);
    const prompts = {
      recorded: isFaithful ? promptIn(original) : undefined,
      replayed: promptIn(move),
    };
    return { same: false, difference: differenceOf(event, replayed, prompts, timeline.values) };
  }
  return { same: true };
}

const promptIn = (move: Move | undefined): Prompt | undefined =>
  move && "attempt" in move ? (move.attempt.prompt as Prompt | undefined) : undefined;

/** Makes a model call's prompt again. `exact` is false if a deploy has since changed it. */
export function promptAt(
  journal: JournalReader,
  _caller: Caller,
  { seq }: { seq: number },
): (Prompt & { exact: boolean }) | Refusal {
  for (const [event, timeline] of walk(journal)) {
    if (event.seq < seq) continue;
    if (event.seq > seq || event.type !== "model.started") break;
    const move = moveAt(event, timeline, pinnedIn(timeline, journal));
    const prompt = promptIn(move);
    if (!prompt) return refuse("conflict", "The engine would no longer make this call.");
    return { ...prompt, exact: essence(bodyOf(move, event.path)).includes(event.promptHash) };
  }
  return refuse("not_found", "That event does not start a model call.");
}
