import type { JsonObject } from "../util/json.ts";

/** A message has this shape in the Chat Completions protocol, which the scripted models speak. */
export interface WireMessage {
  role: string;
  content?: string | object[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

/** A model is sent this body. Some requests, such as those for embeddings, have no messages. */
export interface ModelBody {
  messages?: WireMessage[];
  tools?: { name?: string; function?: { name: string; parameters?: JsonObject } }[];
  max_tokens?: number;
  [field: string]: unknown;
}

/** A provider charges for a file by what it shows, so each counts as about a thousand tokens. */
export const promptBytes = ({ messages, tools = [] }: ModelBody): number =>
  Buffer.byteLength(JSON.stringify([messages, tools]).replace(/;base64,[^"]*/g, " ".repeat(4000)));

/** Says why the strictest of providers would refuse these messages, if it would. */
export function malformation({ messages }: { messages: WireMessage[] }): string | undefined {
  const ids = new Set<string>();
  let open: string[] = [];
  for (const [index, { role, content, tool_calls = [], tool_call_id }] of messages.entries()) {
    const previous = messages[index - 1]?.role ?? "system";
    if (typeof content === "string" && !content.isWellFormed()) return "half a character";
    if (role === "tool") {
      if (open.shift() !== tool_call_id) return "a result that is not for the next open call";
      continue;
    }
    if (open.length > 0) return "a call with no result";
    if (role === "system" && index > 0) return "a late system message";
    if (role === "user" && /user|tool/.test(previous))
      return `a user message after a ${previous} one`;
    if (role === "assistant" && previous === "system") return "no user message first";
    open = tool_calls.map(({ id }) => id);
    for (const made of tool_calls) {
      if (!made.id || ids.has(made.id)) return "a blank or repeated call id";
      ids.add(made.id);
      JSON.parse(made.function.arguments);
    }
  }
  if (open.length > 0) return "a call with no result";
  return messages.at(-1)?.role === "assistant" ? "an assistant message last" : undefined;
}
