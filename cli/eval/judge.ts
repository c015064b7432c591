import { literal } from "../../src/expr/template.ts";
import type { Json, JsonObject } from "../../src/util/json.ts";
import { brief } from "../output.ts";
import { askModel, type Bench } from "./bench.ts";
import type { Expectations } from "./cases.ts";
import type { Observed } from "./observed.ts";

const VERDICT = {
  type: "object",
  properties: { reason: { type: "string" }, pass: { type: "boolean" } },
  required: ["reason", "pass"],
};

/** What is judged is the last answer to some requests, or the whole of a customer's conversation. */
export type Judged =
  { requests: Json[]; answer: Json; whatStaffReplied?: string[] } | { conversation: Json[] };

/** Returns what the judge objects to, which is nothing if it passes the agent. */
export async function objectionsOf(
  { model, criteria }: NonNullable<Expectations["judge"]>,
  judged: Judged,
  { calls }: Observed,
  bench: Bench,
): Promise<string[]> {
  const subject =
    "answer" in judged
      ? "the answer to the last of the requests"
      : "the agent in this conversation";
  const instructions = `Judge ${subject} by these criteria: ${literal(criteria)}`;
  const input = { ...judged, calls: calls.map(({ isRemote, isWrite, ...call }) => call) };
  const verdict = await askModel("judge", { model, instructions, output: VERDICT }, input, bench);
  if (!verdict.ok) return [verdict.message];
  const { pass, reason } = verdict.value as JsonObject;
  return pass ? [] : [`the judge says: ${brief(reason, 300)}`];
}
