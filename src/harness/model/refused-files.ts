// A provider that refuses a request seldom says which file was at fault. So the request is sent again
// without some of them, and those that are missing when it is accepted stay out from then on.

import type { FileRecord } from "../../conversation/file.ts";
import type { Fault } from "./faults.ts";
import { filesIn } from "./files.ts";
import type { Prompt } from "./prompt.ts";

const ABOUT_A_FILE = /image|pdf|file|document|media|base64/i;

/** Each guess costs a model call, so fewer are made when the provider's words point at no file. */
const MOST_GUESSES = { aboutAFile: 12, otherwise: 3 };

/**
 * The sets of the three likeliest files, by their places. Each comes after all of its subsets, so the
 * first that is accepted has no good file in it.
 */
const FIRST_GUESSES = [[0], [1], [0, 1], [2], [0, 2], [1, 2], [0, 1, 2]];

/** Gives the ids of the files to leave out next, after `guessed` guesses that were wrong. */
export function filesToWithhold(prompt: Prompt, fault: Fault, guessed: number): string[] {
  const oldestFirst = idsOf(filesIn(prompt));
  const most = ABOUT_A_FILE.test(fault.message) ? MOST_GUESSES.aboutAFile : MOST_GUESSES.otherwise;
  // A request that is too large has no file at fault, and the oldest are missed least.
  const guesses =
    fault.status === 413
      ? oldestFirst.map((_, index) => oldestFirst.slice(0, index + 1))
      : likelyCulprits(oldestFirst.toReversed()).slice(0, most);
  const latest = prompt.messages.findLast((message) => message.role === "user" && message.files);
  const ofLatest = idsOf(filesIn({ messages: latest ? [latest] : [] }));
  const isTried = guesses.some((guess) => guess.toReversed().join() === ofLatest.join());
  return [...guesses, ...(isTried ? [] : [ofLatest])][guessed] ?? oldestFirst;
}

const idsOf = (files: FileRecord[]): string[] => [...new Set(files.map(({ id }) => id))];

/** An older file has as a rule been accepted before, so the newest are suspected first. */
function likelyCulprits(newestFirst: string[]): string[][] {
  const first = FIRST_GUESSES.filter((places) => Math.max(...places) < newestFirst.length);
  return [
    ...first.map((places) => newestFirst.filter((_, place) => places.includes(place))),
    ...newestFirst.slice(3).map((id) => [id]),
  ];
}
