import { isAtRest } from "../../src/api/status.ts";
import type { Summary } from "../../src/api/task.ts";
import type { JsonObject } from "../../src/util/json.ts";
import type { Bench } from "./bench.ts";
import type { Case, Customer, Turn } from "./cases.ts";
import { conversationOf, nextMessage } from "./customer.ts";
import { missesOf } from "./expect.ts";
import { objectionsOf } from "./judge.ts";
import { eventsOf, type Observed, observe } from "./observed.ts";
import { Session } from "./session.ts";

/** One run of one case. It passed if it has no misses. */
export interface Trial {
  misses: string[];
  rounds: number;
  costUsd: number;
  /** Only a trial that failed has this. One that passed is deleted. */
  taskId?: string;
}

export async function runTrial(tried: Case, config: JsonObject, bench: Bench): Promise<Trial> {
  const { turns } = tried;
  const { client } = bench;
  const session = new Session(tried, config, bench);
  const trial: Trial = { misses: [], rounds: 0, costUsd: 0 };

  for (const [index, turn] of turns.entries()) {
    const after = session.task?.seq;
    const miss = await (turn.customer
      ? converse(session, turn.customer, turn, bench)
      : playTurn(session, turn));
    const { task } = session;
    const seen = observe(task ? await eventsOf(client, task.id, after) : []);
    const misses =
      task && !miss ? await grade(task, seen, turn, tried, bench) : [miss ?? "nothing was said"];
    trial.rounds += seen.rounds;
    trial.costUsd += seen.costUsd;
    trial.misses = misses.map((each) => (turns.length > 1 ? `turn ${index + 1}: ${each}` : each));
    if (misses.length > 0) break;
    // Later turns must find what staff said in the conversation.
    for (const text of (turn !== turns.at(-1) && turn.staffReplies) || [])
      await session.reply(text);
  }
  const { task } = session;
  if (!task) return trial;
  if (trial.misses.length === 0) await client.request("DELETE", `tasks/${task.id}`);
  else await client.request("POST", `tasks/${task.id}/cancel`);
  return { ...trial, taskId: trial.misses.length > 0 ? task.id : undefined };
}

/** Sends a turn's input, and gives each of its answers. Returns a miss if it cannot. */
async function playTurn(session: Session, { input, answers }: Turn): Promise<string | undefined> {
  let miss = await session.send(input);
  for (const answer of answers) miss ??= await session.answer(answer);
  return miss;
}

/** Lets a model talk to the agent until it leaves. The case's answers are those that staff give. */
async function converse(
  session: Session,
  customer: Customer,
  { answers }: Turn,
  bench: Bench,
): Promise<string | undefined> {
  const unused = [...answers];
  const miss = await talk(session, customer, unused, bench);
  const [first] = unused;
  return miss ?? (first && `staff were never asked for the answer "${first.decision}"`);
}

/** Exchanges messages, and takes from `answers` whenever staff are asked. */
async function talk(
  session: Session,
  customer: Customer,
  answers: Turn["answers"],
  bench: Bench,
): Promise<string | undefined> {
  for (let sent = 0; ; sent++) {
    const conversation = session.task ? await conversationOf(session.task, bench) : [];
    const next = await nextMessage(customer, conversation, bench);
    if (!next.ok) return next.message;
    const { text, isLast } = next.value;
    if (!text || (isLast && sent === customer.maxTurns)) return undefined;
    if (sent === customer.maxTurns) return `the customer had not finished within maxTurns: ${sent}`;

    let miss = await session.send(text);
    while (!miss && session.task?.asks[0]?.for === "staff") {
      const answer = answers.shift();
      if (!answer) return undefined;
      miss = await session.answer(answer);
    }
    if (miss || isLast || !isAtRest(session.task?.status ?? "running")) return miss;
  }
}

/** Returns every expectation that a turn has missed. The judge is asked only if all others hold. */
async function grade(
  task: Summary,
  seen: Observed,
  turn: Turn,
  tried: Case,
  bench: Bench,
): Promise<string[]> {
  const { expect, customer } = turn;
  const conversation = customer && (await conversationOf(task, bench));
  const replies = conversation?.flatMap(({ from, text }) => (from === "agent" ? text : []));
  const misses = missesOf(expect, task, seen, tried, replies?.join("\n"));
  if (misses.length > 0 || !expect.judge) return misses;
  const requests = tried.turns.slice(0, tried.turns.indexOf(turn) + 1).map(({ input }) => input);
  const judged = conversation
    ? { conversation }
    : { requests, answer: task.output, whatStaffReplied: turn.staffReplies };
  return objectionsOf(expect.judge, judged, seen, bench);
}
