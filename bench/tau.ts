// Plays tau-bench's recorded airline conversations through the engine, with a model that repeats the
// recording. Usage: node bench/tau.ts FILE, where FILE is {policy, conversations: [{solved, messages}]}.
import { readFileSync } from "node:fs";
import { clerk, Rig } from "../src/testing/index.ts";

const [file] = process.argv.slice(2);
if (!file) {
  console.error("Usage: node bench/tau.ts FILE");
  process.exit(2);
}
const { policy, conversations } = JSON.parse(readFileSync(file, "utf8"));

const WRITES = /^(book|update|cancel|send|transfer)_/;
const NO_BRAKES = { rounds: 100, repeats: 100, staleRounds: 100, tokens: 1e8 };
const callsIn = (message) =>
  (message.tool_calls ?? []).map((each) => ({
    name: each.function.name,
    args: each.function.arguments,
  }));
const toolNames = new Set(
  conversations.flatMap(({ messages }) => messages.flatMap(callsIn)).map(({ name }) => name),
);

/** Returns the task, and each request beside the place in the recording of the reply that it got. */
async function play(messages, agent) {
  const rig = new Rig();
  const replies = [...messages.keys()].filter((at) => messages[at].role === "assistant");
  const results = messages.filter(({ role }) => role === "tool");
  const main = rig.model((_request, n) => {
    const reply = messages[replies[n]];
    return reply ? { text: reply.content, calls: callsIn(reply) } : "Goodbye.";
  });
  // The summary says nothing, so all that is kept is kept by code.
  const cheap = rig.model(["They talked about a booking."]);
  const answer = () => new Response(results.shift().content);
  const tools = toolNames.values().map((name) => {
    const effect = WRITES.test(name) ? "write" : "read";
    return [name, rig.service(answer, { description: name, effect, approval: "none" })];
  });
  rig.configure({ ...clerk(main, Object.fromEntries(tools), agent), models: { main, cheap } });

  let task;
  for (const { content } of messages.slice(0, -1).filter(({ role }) => role === "user")) {
    task = await (task?.say(content) ?? rig.run("clerk", content));
    if (task.status !== "done") break;
  }
  const steps = (await task.events()).filter(
    ({ type, model }) =>
      type === "context.compacted" || (type === "model.started" && model === "main"),
  );
  const followsCompaction = steps.flatMap(({ model }, at) =>
    model ? steps[at - 1]?.type === "context.compacted" : [],
  );
  const requests = main.requests.map((request, n) => ({
    ...request,
    at: replies[n],
    followsCompaction: followsCompaction[n],
  }));
  return { task, requests };
}

async function playAll(agent) {
  const played = [];
  for (const each of conversations) played.push({ ...each, ...(await play(each.messages, agent)) });
  return played;
}

const bounded = (maxTokens, instructions) =>
  playAll({ instructions, limits: NO_BRAKES, context: { maxTokens, model: "cheap" } });
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

/** An identifier is needed if a call's arguments use it, and it came up earlier. */
function identifiersKept(played) {
  const count = { needed: 0, kept: 0, inTail: 0 };
  for (const { messages, requests } of played) {
    for (const { at, prompt } of requests.filter((request) => request.at)) {
      const history = JSON.stringify(
        messages.slice(0, at).map((each) => [each.content, callsIn(each)]),
      );
      if (history.length <= 8000) continue;
      const words = callsIn(messages[at]).flatMap(({ args }) => args.match(/[\w-]{5,}/g) ?? []);
      for (const word of new Set(words.filter((each) => /\d/.test(each) && /[a-z]/i.test(each)))) {
        if (!history.includes(word)) continue;
        count.needed++;
        if (prompt.includes(word)) count.kept++;
        if (history.slice(-8000).includes(word)) count.inTail++;
      }
    }
  }
  return `${count.kept} of ${count.needed} (the last 8,000 characters keep ${percent(count.inTail, count.needed)})`;
}

const tokensIn = (part) => Math.ceil(Buffer.byteLength(part) / 4);

/** A request as a provider's cache sees it: its tools, then each message. */
const partsOf = ({ body }) => [body.tools, ...body.messages].map((part) => JSON.stringify(part));

/**
 * The share of prompt tokens that a cache could serve, if it matches only whole earlier requests of
 * the same conversation, as the strictest do. Also counts the requests that break with no cause.
 */
function cacheUse(played) {
  const count = { served: 0, total: 0, broken: 0, requests: 0 };
  for (const { requests } of played) {
    for (const [n, request] of requests.entries()) {
      const parts = partsOf(request);
      const before = n > 0 ? partsOf(requests[n - 1]) : [];
      const isGrowing = before.every((part, at) => part === parts[at]);
      count.requests++;
      count.total += tokensIn(parts.join());
      if (isGrowing) count.served += tokensIn(before.join());
      else if (!request.followsCompaction && before[0] === parts[0]) count.broken++;
    }
  }
  if (count.broken > 0) process.exitCode = 1;
  const { served, total, broken, requests } = count;
  return `${percent(served, total)}; ${broken} of ${requests} requests broke the cache with no cause`;
}

function stopped(played, solved) {
  const those = played.filter((each) => each.solved === solved);
  return `${those.filter(({ task }) => task.status !== "done").length} of ${those.length}`;
}

const small = await bounded(2000, "Help the customer.");
const braked = await playAll({ instructions: policy });
console.table({
  "identifiers kept in 2,000 tokens": identifiersKept(small),
  "solved conversations that the default brakes stop": stopped(braked, true),
  "unsolved ones that they stop": stopped(braked, false),
  "served by a cache, 2,000 tokens, no policy": cacheUse(small),
  "served by a cache, 4,000 tokens, with the policy": cacheUse(await bounded(4000, policy)),
  "served by a cache, default bound, with the policy": cacheUse(await bounded(24_000, policy)),
});
