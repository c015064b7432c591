// A scripted model that speaks Anthropic's Messages API, and refuses what Anthropic would.
import { canonical } from "../../src/util/json.ts";
import { digest } from "../../src/util/text.ts";

export const claudeStream = (...events) =>
  new Response(
    events.map((each) => `event: ${each.type}\ndata: ${JSON.stringify(each)}\n\n`).join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );

/** All of a request's blocks, in the order in which Anthropic caches and signs them. */
const blocksOf = ({ tools = [], system = [], messages }) => [
  ...tools,
  ...system,
  ...messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block }))),
];

const hashOf = (blocks) => digest(canonical(blocks.map(({ cache_control, ...block }) => block)));

function objectionTo({ messages }, blocks) {
  const roles = messages.map(({ role }) => role[0]).join("");
  if (!/^(ua)*u$/.test(roles)) return `the roles ${roles}`;
  if (blocks.filter((block) => block.cache_control).length > 4) return "too many cache marks";
  const idsIn = (message, key) => message.content.flatMap((block) => block[key] ?? []).join();
  for (const [at, message] of messages.entries()) {
    if (at > 0 && idsIn(messages[at - 1], "id") !== idsIn(message, "tool_use_id"))
      return "calls and results that do not pair";
  }
  for (const [at, block] of blocks.entries()) {
    if (block.type === "text" && !block.text.trim()) return "a blank text";
    if (block.type === "tool_use" && !/^[\w-]+$/.test(block.id)) return "a malformed id";
    if (block.type === "thinking" && block.signature !== hashOf(blocks.slice(0, at)))
      return "thinking behind another prefix than it was signed with";
  }
  return undefined;
}

function eventsOf({ thinking, text, calls = [], stop }, blocks, usage) {
  const parts = [
    thinking && [
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: hashOf(blocks) },
    ],
    text && [
      { type: "text", text: "" },
      { type: "text_delta", text },
    ],
    ...calls.map(({ name, args }, n) => [
      { type: "tool_use", id: `toolu_${blocks.length}_${n}`, name, input: {} },
      ...[...JSON.stringify(args)].map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      })),
    ]),
  ].filter(Boolean);
  const stop_reason = stop ?? (calls.length > 0 ? "tool_use" : "end_turn");
  return [
    { type: "message_start", message: { usage: { ...usage, output_tokens: 1 } } },
    { type: "ping" },
    ...parts.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason },
      usage: { input_tokens: null, output_tokens: 10 },
    },
    { type: "message_stop" },
  ];
}

/** A reply is text, `{thinking, text, calls, stop}`, or a function for a Response. A block is 100 tokens. */
export function claude(world, script, settings = {}) {
  const requests = [];
  const cache = new Set();
  const baseUrl = world.mount(async (raw) => {
    const body = await raw.json();
    const blocks = blocksOf(body);
    const objection = objectionTo(body, blocks);
    if (objection) world.faults.push(`Anthropic would refuse a prompt with ${objection}`);
    const n = requests.push({ url: raw.url, headers: raw.headers, body, blocks }) - 1;
    const reply = Array.isArray(script) ? script[Math.min(n, script.length - 1)] : script(n);
    if (typeof reply === "function") return reply();

    const marks = blocks.flatMap((block, at) => (block.cache_control ? at + 1 : []));
    const read = marks.findLast((end) => cache.has(hashOf(blocks.slice(0, end)))) ?? 0;
    for (const end of marks) cache.add(hashOf(blocks.slice(0, end)));
    const marked = marks.at(-1) ?? 0;
    const usage = {
      input_tokens: 100 * (blocks.length - marked),
      cache_read_input_tokens: 100 * read,
      cache_creation_input_tokens: 100 * (marked - read),
    };
    return claudeStream(
      ...eventsOf(typeof reply === "string" ? { text: reply } : reply, blocks, usage),
    );
  });
  const config = { api: "anthropic", baseUrl: `${baseUrl}/v1`, model: "claude", apiKey: "sk-ant" };
  return { requests, toJSON: () => ({ ...config, ...settings }) };
}
