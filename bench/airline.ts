// Plays the recorded airline conversations under the rules of examples/airline, and under the output guard
// on ids. Usage: node bench/airline.ts FILE, with the same file as bench/tau.ts takes.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { clerk, Rig, seeded, user } from "../src/testing/index.ts";
import { mapValues } from "../src/util/json.ts";

const [file] = process.argv.slice(2);
if (!file) {
  console.error("Usage: node bench/airline.ts FILE");
  process.exit(2);
}
const { policy, conversations } = JSON.parse(readFileSync(file, "utf8"));
const example = parse(
  readFileSync(new URL("../examples/airline/troika.yaml", import.meta.url), "utf8"),
);

const WRITES = /^(book|update|cancel|send)_/;
const NO_BRAKES = { rounds: 100, repeats: 100, staleRounds: 100, tokens: 1e8 };
const TOOLS = new Set(
  conversations.flatMap(({ messages }) => messages.flatMap(({ name }) => name ?? [])),
);

const nameOf = ({ task, trial }) => `task ${task}, trial ${trial}`;
const hasFailed = ({ result }) => result.startsWith("Error");
const hasWritten = ({ call }) => call && WRITES.test(call.name) && !hasFailed(call);

/** A recording as turns, each with the user's `input` and the model's `replies` as {text, call}. */
function turnsOf({ messages }) {
  const turns = [];
  for (const [at, { role, content, tool_calls }] of messages.entries()) {
    if (role === "user") turns.push({ input: content, replies: [] });
    if (role !== "assistant") continue;
    // Each recorded reply has one call at most, and its result comes next.
    const made = tool_calls?.[0]?.function;
    const call = made && {
      name: made.name,
      args: made.arguments,
      result: messages[at + 1].content,
    };
    turns.at(-1).replies.push({ text: content, call });
  }
  return turns.filter(({ replies }) => replies.length > 0);
}

/** The recordings have no sign-in, so the customer is the first one whom a result is about. */
function customerOf(turns) {
  const calls = turns.flatMap(({ replies }) => replies.flatMap(({ call }) => call ?? []));
  const answered = calls.filter((call) => !hasFailed(call)).map((call) => call.args + call.result);
  return /"user_id": ?"(\w+)"/.exec(answered.join())?.[1] ?? "customer";
}

/**
 * The model says what the recorded one said, and the tools answer as they did. Gives the replies, in
 * which a call that was not sent has its `refusal`, and the texts that the customer was shown.
 */
async function play(turns, { define, tools = {}, outputGuards }) {
  const rig = new Rig();
  let left = [];
  let current;
  const main = rig.model(({ results }) => {
    const { text, call } = current ?? {};
    const isUnsent = call && !call.isSent;
    // A guard that sends a text back drops the call beside it, which later messages may depend on.
    if (isUnsent && outputGuards && text) current = { call };
    else {
      if (isUnsent) call.refusal = results.at(-1);
      current = left.shift() ?? { text: "One moment." };
    }
    return { text: current.text, calls: current.call ? [current.call] : [] };
  });
  const answer = () => {
    current.call.isSent = true;
    return new Response(current.call.result, { status: hasFailed(current.call) ? 400 : 200 });
  };
  const services = [...new Set([...TOOLS, ...Object.keys(tools)])].map((name) => {
    const { parameters = { type: "object" }, require } = tools[name] ?? {};
    const kind = WRITES.test(name) ? { effect: "write", repeatable: true } : { effect: "read" };
    return [name, rig.service(answer, { parameters, require, approval: "none", ...kind })];
  });
  const context = { maxTokens: 100_000 };
  const agent = { instructions: policy, limits: NO_BRAKES, context, outputGuards };
  const config = { define, ...clerk(main, Object.fromEntries(services), agent) };
  rig.configure(config);

  const customer = user(customerOf(turns));
  let task;
  for (const { input, replies } of turns) {
    left = [...replies];
    task = await (task?.say(input, {}, customer) ?? rig.run("clerk", input, customer));
    if (task.status !== "done" || left.length > 0)
      throw new Error(`A turn ended as ${task.status}, with ${left.length} replies left.`);
  }
  const { messages } = await task.query("messages");
  return {
    task,
    config,
    replies: turns.flatMap(({ replies }) => replies),
    shown: messages.filter(({ author }) => author === "agent").map(({ content }) => content.trim()),
  };
}

async function measureRules() {
  for (const solved of [false, true]) {
    const refused = [];
    let wrote = 0;
    for (const conversation of conversations.filter((each) => each.solved === solved)) {
      const writes = (await play(turnsOf(conversation), example)).replies.filter(hasWritten);
      const first = writes.find(({ call }) => !call.isSent)?.call;
      if (writes.length > 0) wrote++;
      if (first) refused.push(`  ${nameOf(conversation)}, ${first.name}: ${first.refusal}`);
    }
    const kind = solved ? "solved" : "unsolved";
    console.log(`A write is refused in ${refused.length} of the ${wrote} ${kind} that wrote:`);
    console.log(refused.join("\n"));
  }
}

/** Both runs follow the recording, but live a refused write has no result. So only the first refusal of each can be compared. */
async function measureBacktest() {
  let [same, refused] = [0, 0];
  for (const conversation of conversations) {
    const live = await play(turnsOf(conversation), example);
    const recorded = await play(turnsOf(conversation), {
      tools: mapValues(example.tools, ({ parameters }) => ({ parameters })),
    });
    const config = { version: "next", text: JSON.stringify(live.config) };
    const { found } = await recorded.task.query("backtest", { config });
    const first = (await live.task.events()).find(
      ({ type, tool, reason }) =>
        type === "tool.finished" && WRITES.test(tool) && reason?.code === "forbidden",
    );
    if (first) refused++;
    if (
      first?.tool === found[0]?.tool &&
      first?.reason.message === found[0]?.reason &&
      first?.seq === found[0]?.seq
    )
      same++;
    else console.log(`  ${nameOf(conversation)} differs`);
  }
  console.log(
    `A backtest agrees on the first refusal, or that there is none, in ${same} of ${conversations.length}. Live, ${refused} have one.`,
  );
}

const GUARDED = { outputGuards: [{ grounded: ["ids"] }] };

/** Changes one digit of one id, both chosen at random. Gives nothing if the text has no id. */
function withSlip(text, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const id = pick([...text.matchAll(ID)]);
  if (!id) return undefined;
  const at = id.index + pick([...id[0].matchAll(/\d/g)]).index;
  const digit = (Number(text[at]) + 1 + Math.floor(random() * 9)) % 10;
  const changed = text.slice(0, at) + digit + text.slice(at + 1);
  return { text: changed, from: id[0], to: changed.slice(id.index, id.index + id[0].length) };
}

/** The airline's ids of flights, reservations, customers and payment methods, found without the guard's help. */
const ID = /\b(?:(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{6}|[a-z]+(?:_[a-z]+)*_\d{4,})\b/g;

async function measureGuard() {
  const random = seeded(1);
  const [sentBack, missed] = [[], []];
  let [messages, slips] = [0, 0];
  for (const conversation of conversations.filter(({ solved }) => solved)) {
    const { replies, shown } = await play(turnsOf(conversation), GUARDED);
    for (const [at, { text }] of replies.entries()) {
      if (!text?.trim()) continue;
      messages++;
      if (!shown.includes(text.trim())) sentBack.push(`  ${nameOf(conversation)}: ${text}`);
      const slip = withSlip(text, random);
      if (!slip) continue;
      slips++;
      if (await isShown(conversation, at, slip.text))
        missed.push(`  ${nameOf(conversation)}: ${slip.from} as ${slip.to}`);
    }
  }
  console.log(`The guard on ids sends back ${sentBack.length} of ${messages} solved messages.`);
  for (const line of sentBack) console.log(line);
  const caught = slips - missed.length;
  const share = ((100 * caught) / slips).toFixed(1);
  console.log(`With one digit of an id changed, it catches ${caught} of ${slips} (${share}%).`);
  for (const line of missed) console.log(line);
}

/** Plays a conversation as far as the turn of one reply, with another text in that reply alone. */
async function isShown(conversation, at, text) {
  const turns = turnsOf(conversation);
  const reply = Object.assign(turns.flatMap(({ replies }) => replies)[at], { text });
  const last = turns.findIndex(({ replies }) => replies.includes(reply));
  const { shown } = await play(turns.slice(0, last + 1), GUARDED);
  return shown.includes(text.trim());
}

await measureRules();
await measureBacktest();
await measureGuard();
