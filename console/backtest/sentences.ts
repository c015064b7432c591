import type { BacktestChange } from "../api/shapes.ts";
import { count, plural } from "../format.ts";

/** Changes of one kind to one tool's calls, or to messages, and what they come to. */
export interface Finding {
  sentence: string;
  changes: BacktestChange[];
}

const WOULD_HAVE = {
  refused: "been refused",
  asked: "needed approval",
  sent: "gone straight through",
};
const INSTEAD_OF = {
  refused: " instead of being refused",
  asked: " instead of needing approval",
  sent: "",
};

/** The largest group comes first. */
export function findingsIn(changes: BacktestChange[], days: number): Finding[] {
  // A refusal is the same news whether or not the call had needed approval.
  const kinds = Map.groupBy(changes, ({ tool, was, now }) =>
    JSON.stringify([tool, now, now !== "refused" && was]),
  );
  return [...kinds.values()]
    .sort((one, other) => other.length - one.length)
    .map((alike) => ({ sentence: sentenceFor(alike, days), changes: alike }));
}

function sentenceFor(alike: BacktestChange[], days: number): string {
  const [{ tool, was, now }] = alike as [BacktestChange];
  const subject = tool
    ? `${plural(alike.length, "call")} of ${tool}`
    : plural(alike.length, "message");
  const instead = now === "refused" ? "" : INSTEAD_OF[was];
  const amounts = alike.flatMap(({ amount }) => amount ?? []);
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  const worth = amounts.length > 0 ? `, worth ${count(total)}` : "";
  const approvals = (["staff", "user"] as const).map((who) => {
    const approved = alike.filter(({ approvedBy }) => approvedBy === who).length;
    return approved > 0
      ? `; ${who === "user" ? "customers" : who} had approved ${count(approved)}`
      : "";
  });
  return `${subject} in the last ${days} days would have ${WOULD_HAVE[now]}${instead}${worth}${approvals.join("")}.`;
}
