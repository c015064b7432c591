import type { HarnessContext, HarnessIo } from "../../harness/run-context.ts";
import { watched } from "../../harness/transport.ts";
import {
  type CallEnd,
  type CallStart,
  done,
  failed,
  type Outcome,
  type Spec,
} from "../../run/events.ts";
import type { Kind } from "../../run/kind.ts";
import type { Ref } from "../../run/values.ts";
import { EMAIL, LINK, trimLink } from "../../search/literals.ts";
import { LIMITS } from "../../util/limits.ts";
import { memo } from "../../util/memo.ts";
import { digest } from "../../util/text.ts";

/** `grounds` are the parts of the fact that were grounded when it was pinned. */
export type UserFact = { id: string; fact: string; at: string; grounds?: string[] };

/** `remove` is a fact or its id. Either change is safe to repeat. At `until`, all the facts go. */
export type FactChange = { add?: string; remove?: string; grounds?: string[]; until?: number };

export interface UserFactsSpec extends Spec {
  kind: "userFacts";
  change?: Ref<FactChange>;
}

declare module "../../run/events.ts" {
  interface EventMap {
    "memory.started": CallStart;
    "memory.finished": CallEnd & { ok: boolean; facts?: Ref<string[]>; grounds?: Ref<string[]> };
  }
  interface Kinds {
    userFacts: { spec: UserFactsSpec; input: undefined; output: string[] };
  }
}

declare module "../../harness/run-context.ts" {
  interface SharedState {
    /** What was last known of the user's memory, if some agent has read it. */
    userFacts?: Ref<string[]>;
  }
  interface HarnessIo {
    /** Changes what is remembered of the task's user, and gives it as it then is. */
    userFacts(change: FactChange): Promise<UserFact[]>;
  }
}

const recentDigest = memo(64, digest);

/** A member of staff may have the same id as some user, and must not share their memory. */
export const userRecordOf = (user: string, isStaff = false): string =>
  (isStaff ? "staff " : "") + recentDigest(user);

const UNREACHED = failed("tool", "The user's memory could not be reached.");

/** Reads what is remembered of the user, after a change if there is one. The journal keeps what it read. */
export const userFactsRun: Kind<
  UserFactsSpec,
  { spec: UserFactsSpec; outcome?: Outcome },
  HarnessContext
> = {
  init: (spec) => ({ spec }),

  fold(state, signal, { shared }) {
    if (signal.type !== "memory.finished") return;
    state.outcome = signal.facts ? done(signal.facts) : UNREACHED;
    shared.userFacts = signal.facts ?? shared.userFacts;
  },

  next({ spec, outcome }, context) {
    if (outcome) return { end: outcome };
    if (context.occupied) return undefined;
    // A fork may begin in the middle of such a run, and must change nothing.
    const change = spec.change && !context.isForkOrTrial ? context.read(spec.change) : undefined;
    async function perform(io: HarnessIo) {
      const isGrounded = change?.add ? io.grounds?.() : undefined;
      const parts = isGrounded && groundedPartsOf(change?.add ?? "", isGrounded);
      const ask = (): Promise<UserFact[]> => io.userFacts({ ...change, grounds: parts });
      const found = await watched(io, LIMITS.deliveryMs / 1000, ask).catch(() => undefined);
      const facts = found && io.keep(found.map(({ fact }) => fact));
      const grounds = found?.flatMap((each) => each.grounds ?? []);
      return {
        type: "memory.finished",
        ok: Boolean(found),
        facts,
        grounds: grounds?.length ? io.keep(grounds) : undefined,
        usage: {},
      } as const;
    }
    return { attempt: { started: { type: "memory.started" }, perform } };
  },
};

/** The longest stretches of a text that are grounded, each of which stands whole in it. */
export function groundedPartsOf(text: string, isGrounded: (value: string) => boolean): string[] {
  // No part of an address or of a link is grounded, even if the whole is.
  const wholes = [...text.matchAll(EMAIL), ...text.matchAll(LINK)];
  const isInside = (at: number): boolean =>
    wholes.some(({ index, 0: whole }) => index < at && at < index + trimLink(whole).length);
  const placesOf = (pattern: RegExp): number[] =>
    Array.from(text.matchAll(pattern), ({ index }) => index).filter((at) => !isInside(at));
  const ends = placesOf(/(?<=\S)(?![\w-])/gu);
  const parts: string[] = [];
  let reached = 0;
  for (const start of placesOf(/(?<![\w-])\S/gu)) {
    const further = ends.filter((end) => end > Math.max(start, reached));
    const beyond = further.findIndex((end) => !isGrounded(text.slice(start, end)));
    const end = further[(beyond < 0 ? further.length : beyond) - 1];
    if (end === undefined) continue;
    parts.push(text.slice(start, end));
    reached = end;
  }
  return parts;
}
