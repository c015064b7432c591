import { canonical } from "../../../util/json.ts";
import { type Call, type Move, movesAt } from "./moves.ts";

/** Lists runs that are each smaller than the given one. */
type Cut = (moves: Move[]) => Move[][];

/**
 * Takes things out of a failing run for as long as it still fails. Each try runs the whole scenario, so the
 * cuts that remove most come first, and nothing is tried twice.
 */
export async function shrink(
  moves: Move[],
  stillFails: (moves: Move[]) => Promise<boolean>,
): Promise<void> {
  let shortest = withoutEndings(moves);
  const tried = new Set<string>();

  async function cutOnce(cut: Cut): Promise<boolean> {
    const candidates = (): Move[][] => cut(shortest).map(withoutEndings);
    const before = shortest;
    // After a success, the next candidate has moved to the same position.
    for (let at = 0, left = candidates(); at < left.length; at++) {
      const candidate = left[at] ?? [];
      const key = canonical(candidate);
      if (tried.has(key)) continue;
      tried.add(key);
      if (!(await stillFails(candidate))) continue;
      shortest = candidate;
      left = candidates();
      at--;
    }
    return shortest !== before;
  }

  for (const cut of [withoutChat, withoutEqualCalls]) await cutOnce(cut);
  while (await cutOnce(withoutOne));
  await cutOnce(withoutArgument);
}

/** A model that has no move left ends its turn anyway. */
const withoutEndings = (moves: Move[]): Move[] =>
  moves.filter((move, at) =>
    movesAt(moves.slice(at), move).some(({ calls, text }) => calls.length > 0 || text),
  );

// These try the latest first, since a later call often needs an earlier one and never the reverse.

const withoutChat: Cut = (moves) =>
  [...new Set(moves.map(({ chat }) => chat))]
    .map((dropped) => moves.filter(({ chat }) => chat !== dropped))
    .reverse();

const withoutEqualCalls: Cut = (moves) =>
  callsIn(moves).map((dropped) => replacing(moves, dropped, []));

const withoutOne: Cut = (moves) =>
  moves
    .flatMap((move, at) =>
      move.calls.length > 1
        ? move.calls.map((_, call) =>
            moves.with(at, { ...move, calls: move.calls.toSpliced(call, 1) }),
          )
        : [moves.toSpliced(at, 1)],
    )
    .reverse();

const withoutArgument: Cut = (moves) =>
  callsIn(moves).flatMap((call) =>
    Object.keys(call.args).map((key) => {
      const { [key]: _dropped, ...args } = call.args;
      return replacing(moves, call, [{ ...call, args }]);
    }),
  );

const callsIn = (moves: Move[]): Call[] => moves.flatMap(({ calls }) => calls).reverse();

/** Replaces a call wherever it is made. A move that loses its last call goes too, or it would end the turn. */
const replacing = (moves: Move[], old: Call, others: Call[]): Move[] =>
  moves.flatMap((move) => {
    const calls = move.calls.flatMap((call) =>
      canonical(call) === canonical(old) ? others : call,
    );
    return calls.length === 0 && move.calls.length > 0 ? [] : { ...move, calls };
  });
