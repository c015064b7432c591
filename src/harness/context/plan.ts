import { NOTHING, type Ref, type Values } from "../../run/values.ts";
import { jsonBytes } from "../../util/text.ts";
import { identifiersIn, listWithin } from "./identifiers.ts";
import { type Compaction, type Entry, goalOf, partsOf, shownEntries } from "./transcript.ts";
import { digestText, render, roomBeside, roomOf, type Window } from "./window.ts";

/**
 * The digest (the summaries and identifiers of dropped entries) takes from `least` to `most` of the
 * prompt's room. Within that range, the digest and the goal together aim for `withGoal`.
 */
const DIGEST_SHARES = { least: 0.05, most: 0.35, withGoal: 0.55 };
/** A compaction keeps few of the latest entries, so that the next one is a long way off. */
const KEPT_SHARE = 0.2;
/**
 * If even the latest entry does not fit, it is excerpted for each of these shares of the room in
 * turn.
 */
const SHRUNK_SHARES = [0.7, 0.5, 0.35, 0.2];
const IDENTIFIERS_PER_VALUE = 500;

export type Plan = Pick<Compaction, "drop" | "digestBytes" | "boundBytes">;

/**
 * Plans which entries to drop so that the prompt fits. Returns "fits" if no compaction is needed,
 * and "impossible" if none would be enough.
 */
export function planCompaction(window: Window): Plan | "fits" | "impossible" {
  const { transcript } = window;
  const { entries } = transcript;
  const room = roomOf(window);
  if (room <= 0) return "impossible";
  const digestNow = jsonBytes(digestText(window));
  if (roomBeside(window, shownEntries(transcript), transcript.pins) >= digestNow) return "fits";

  const { least, most, withGoal } = DIGEST_SHARES;
  const goal = goalOf(transcript);
  const goalBytes = goal ? render(goal, window, room).bytes : 0;
  const wanted = Math.min(Math.max(room * withGoal - goalBytes, room * least), room * most);
  let drop = firstToKeep(window, room);
  while (drop < entries.length - 1 && roomAfter(window, { drop }) < wanted) drop++;

  // The model must see its latest calls, or it would make them again. They are worth more than a
  // full digest, and are excerpted further before they are given up.
  const lowerBounds = SHRUNK_SHARES.map((share) =>
    Math.floor(window.boundBytes - room * (1 - share)),
  );
  const choices = [{ drop }, ...lowerBounds.map((boundBytes) => ({ drop, boundBytes }))];
  const chosen: Omit<Plan, "digestBytes"> = choices.find(
    (each) => roomAfter(window, each) >= room * least,
  ) ?? {
    drop: entries.length,
  };
  const digestBytes = Math.floor(Math.min(wanted, roomAfter(window, chosen)));
  const dropsOpening = (transcript.opening ?? goal) !== goal;
  const changes =
    chosen.drop > 0 || chosen.boundBytes || dropsOpening || digestBytes < transcript.digestBytes;
  return digestBytes > 0 && changes ? { ...chosen, digestBytes } : "impossible";
}

/** The room that a compaction would leave for the digest. */
function roomAfter(window: Window, { drop, boundBytes }: Omit<Plan, "digestBytes">): number {
  const { transcript, pins, spare } = window;
  const goal = goalOf(transcript);
  const kept = transcript.entries.slice(drop);
  const shown = !goal || kept.includes(goal) ? kept : [goal, ...kept];
  const shrunk = boundBytes
    ? shown.map((entry) => ({
        ...entry,
        boundBytes: Math.min(boundBytes, entry.boundBytes ?? boundBytes),
      }))
    : shown;
  return roomBeside(window, shrunk, pins.length) - roomOf(window) * spare;
}

function firstToKeep(window: Window, room: number): number {
  const { entries } = window.transcript;
  let bytes = 0;
  const lastToDrop = entries.findLastIndex((entry) => {
    bytes += render(entry, window, room).bytes;
    return bytes > room * KEPT_SHARE;
  });
  return Math.max(0, Math.min(lastToDrop + 1, entries.length - 1));
}

/** Builds the record of a compaction. The caller adds the summaries, which need a model. */
export function compactionOf(window: Window, plan: Plan, archive: boolean): Compaction {
  const { values } = window;
  const dropped = window.transcript.entries.slice(0, plan.drop);
  return {
    ...plan,
    identifiers: identifiersOf(dropped, roomOf(window) * DIGEST_SHARES.most, values),
    archive: archive && dropped.length > 0 ? values.keep(dropped) : undefined,
  };
}

/** The identifiers in some entries, newest first. */
export function identifiersOf(entries: Entry[], maxBytes: number, values: Values): Ref {
  const newestFirst = entries
    .flatMap((entry) => partsOf(entry, values))
    .reverse()
    .flatMap(([, value]) => identifiersIn(value, IDENTIFIERS_PER_VALUE));
  const words = listWithin(newestFirst, maxBytes);
  return words ? values.keep(words) : NOTHING;
}
