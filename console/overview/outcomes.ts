import type { Query } from "../api/client.ts";
import type { OutcomeFigures } from "../api/shapes.ts";
import { percent } from "../format.ts";

export type Outcome = keyof OutcomeFigures["outcomes"];

/** Gives the address of the period's conversations that also match these filters. */
export type LinkTo = (filters?: Query) => string;

/** The API's name for no topic, or no channel. */
export const NONE = "(none)";

export const OUTCOMES: Record<Outcome, { title: string; meaning: string }> = {
  resolved: {
    title: "Resolved",
    meaning: "The last answer was rated up, or a model judged it resolved.",
  },
  answered: {
    title: "Answered",
    meaning:
      "The agent had the last word, and nobody knows more. Silence is not counted as resolved.",
  },
  staff: {
    title: "Went to staff",
    meaning: "Staff wrote to the customer, answered a question or took over.",
  },
  unresolved: {
    title: "Unresolved",
    meaning:
      "The agent did not finish, its answer was rated down, or a model judged it unresolved.",
  },
  open: { title: "Open", meaning: "A turn is under way, or it is in the Inbox." },
};

/** The order in which outcomes are listed and stacked. */
export const OUTCOME_NAMES = Object.keys(OUTCOMES) as Outcome[];

export const shareOf = (part: number, whole: number): string =>
  whole > 0 ? percent(part / whole) : "–";
