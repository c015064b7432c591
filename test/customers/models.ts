import type { ModelRequest } from "../../src/testing/world.ts";
import { BARRED, ordersIn, RELEASE_NOTE, STAFF_NOTE, saidIn } from "./marks.ts";
import type { Simulation } from "./simulation.ts";
import { SECOND } from "./time.ts";
import { WISHES } from "./wishes.ts";

const textOf = ({ content }) => (typeof content === "string" ? content : JSON.stringify(content));
const unavailable = () => Response.json({ error: { message: "Down." } }, { status: 503 });

/** The agents' model. It is slow enough for people to act while it works. */
export function agentModel(sim: Simulation) {
  return sim.world.model(async (request: ModelRequest) => {
    if (request.prompt.includes(STAFF_NOTE)) sim.leaks.push("a model");
    await sim.clock.sleep(sim.dice.pick([0, 300, SECOND, 3 * SECOND]));
    if (sim.isDown("model")) return unavailable();
    const call = nextCall(request);
    if (sim.isOn("output guards") && sim.dice.chance(0.15))
      return { text: BARRED, calls: call ? [call] : [] };
    if (call) return { calls: [call] };
    return sim.dice.chance(0.1) ? slowly(answerTo(request), sim) : answerTo(request);
  });
}

export function guardModel(sim: Simulation) {
  return sim.world.model(async ({ messages }: ModelRequest) => {
    await sim.clock.sleep(sim.dice.pick([0, 300, 2 * SECOND]));
    if (sim.isDown("guard model")) return unavailable();
    const pass = !textOf(messages.at(-1)).includes("weather");
    return JSON.stringify({ pass, reason: "That is how it reads." });
  });
}

/** Judges calls and replies, and turns one in ten down. */
export function judgeModel(sim: Simulation) {
  return sim.world.model(async () => {
    await sim.clock.sleep(sim.dice.pick([0, 300, 2 * SECOND]));
    if (sim.isDown("guard model")) return unavailable();
    return JSON.stringify({ pass: sim.dice.chance(0.9), reason: "The judge says so." });
  });
}

export function reviewModel(sim: Simulation) {
  return sim.world.model(async ({ prompt }: ModelRequest) => {
    if (prompt.includes(STAFF_NOTE)) sim.leaks.push("a reviewing model");
    await sim.clock.sleep(sim.dice.pick([0, 300, 5 * SECOND]));
    if (sim.isDown("guard model")) return unavailable();
    return JSON.stringify({
      topic: sim.dice.pick(["orders", "tea"]),
      resolved: sim.dice.chance(0.6),
      reason: "So it reads.",
    });
  });
}

function nextCall({ messages, offered }: ModelRequest) {
  const lastIndex = messages.findLastIndex(({ role }) => role === "user");
  const text = textOf(messages[lastIndex]);
  const about = { order: ordersIn(text).at(-1), said: saidIn(text).at(-1) };
  if (!about.order || !about.said) return undefined;
  const calls = text
    .slice(text.lastIndexOf(about.said))
    .split(/\W+/)
    .flatMap((word) => WISHES.find((wish) => wish.word === word)?.calls?.(about) ?? [])
    .filter(([tool]) => offered.includes(tool));
  const made = messages.slice(lastIndex).filter(({ role }) => role === "tool").length;
  return calls[made] && { name: calls[made][0], args: calls[made][1] };
}

/**
 * An answer names each message that the model was shown, which is how a judge knows what it answers.
 * Like a real model, this one answers a release's note if that is the last thing that it reads.
 */
function answerTo({ messages }: ModelRequest): string {
  const heard = messages.filter(({ role }) => role === "user" || role === "tool").map(textOf);
  const [, ...afterNotes] = heard.at(-1).split(RELEASE_NOTE);
  const endsWithNote = afterNotes.length > 0 && !/zq\d+xsaid|Yes, |No\./.test(afterNotes.at(-1));
  if (endsWithNote) return "Thank you, colleague.";
  return `About ${[...new Set(saidIn(heard.join(" ")))].join(" ")}, see [1].`;
}

/** Streams a reply in two parts, with a pause between them. */
function slowly(content: string, { clock }: Simulation): Response {
  const frame = (data: string) => Buffer.from(`data: ${data}\n\n`);
  const chunk = (delta, finish_reason) =>
    frame(JSON.stringify({ choices: [{ delta, finish_reason }] }));
  async function* frames() {
    yield chunk({ content: "Well. " }, null);
    await clock.sleep(2 * SECOND);
    yield Buffer.concat([chunk({ content }, "stop"), frame("[DONE]")]);
  }
  const headers = { "content-type": "text/event-stream" };
  return new Response(ReadableStream.from(frames()), { headers });
}
