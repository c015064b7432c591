// A stand-in for a model, so that the example runs with no key. It speaks OpenAI's Chat Completions,
// but it is a few rules about this one shop, and understands nothing.

import { anyone, type Move, type Offer, type Said, SKILLS } from "./stand-in-rules.ts";

export const STAND_IN_HOST = "stand-in.invalid";

export async function standIn(request: Request): Promise<Response> {
  const { messages, tools = [] } = await request.json<{ messages: Said[]; tools?: Offer[] }>();
  const role = /You are the (\w+)\./.exec(messages[0]?.content ?? "")?.[1] ?? "";
  // Troika may end a message with a note or with the page's context, which these rules have no use for.
  const said = messages.map((message) => ({
    ...message,
    content:
      message.content?.split(/\n\n\[(?:Note to the assistant|Data from the user's)/)[0] ?? "",
  }));
  const move = (SKILLS[role] ?? anyone)(said, tools);
  const usage = {
    prompt_tokens: Math.ceil(JSON.stringify(messages).length / 4),
    completion_tokens: Math.ceil(JSON.stringify(move).length / 4),
  };
  const chunks = [
    ...deltasOf(move, messages.length).map((delta) => ({ choices: [{ delta }] })),
    {
      choices: [{ delta: {}, finish_reason: typeof move === "string" ? "stop" : "tool_calls" }],
      usage,
    },
  ];
  const events = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"];
  return new Response(events.map((data) => `data: ${data}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });
}

function deltasOf(move: Move, position: number): object[] {
  if (typeof move === "string") return move.split(/(?<= )/).map((content) => ({ content }));
  const call = { name: move.tool, arguments: JSON.stringify(move.args) };
  return [{ tool_calls: [{ index: 0, id: `call_${position}`, type: "function", function: call }] }];
}
