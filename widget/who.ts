import { type Problem, report, request } from "./request.ts";
import type { Settings } from "./settings.ts";
import { LATE, within } from "./timing.ts";

export type Customer = { kind: "visitor" } | { kind: "user"; id: string; token: string };

export type Finding =
  | Customer
  /** The page's sign-in has failed. That makes nobody a visitor, since a user may be writing. */
  | { kind: "nobody"; problem: Problem }
  /** The network is down, which says nothing of who is signed in. */
  | { kind: "unknown" };

const TOKEN_WAIT_MS = 10_000;
const NOBODY: Finding = { kind: "nobody", problem: "signIn" };
const UNKNOWN: Finding = { kind: "unknown" };

/** Asks the page who is there. The deployment is asked only about a token other than that of `last`. */
export async function whoIsThere({ base, getToken }: Settings, last?: Customer): Promise<Finding> {
  let given: unknown;
  try {
    given = await within(TOKEN_WAIT_MS, getToken?.());
  } catch (thrown) {
    // This is what `fetch` throws when it gets no answer.
    if (thrown instanceof TypeError && /fetch|network|load/i.test(thrown.message)) return UNKNOWN;
    report("getToken failed.", thrown);
    return NOBODY;
  }
  if (given === LATE) return UNKNOWN;
  if (!given) return { kind: "visitor" };

  const token = String(given).trim();
  if (last?.kind === "user" && last.token === token) return last;
  // A page whose session has ended may give the text of its error page for a token.
  if (!/^[\x21-\x7E]{1,16000}$/.test(token)) {
    report("getToken gave something that is no token.");
    return NOBODY;
  }
  const me = await request<{ id: string }>(`${base}v1/me`, { token });
  if (me.ok) return { kind: "user", id: me.value.id, token };
  if (me.status !== 401 && me.status !== 403) return UNKNOWN;
  report("The token from getToken was refused.", me.detail);
  return { kind: "nobody", problem: me.problem };
}

export function isSame(customer: Customer, found: Finding): boolean {
  if (customer.kind === "visitor") return found.kind === "visitor";
  return found.kind === "user" && found.id === customer.id;
}
