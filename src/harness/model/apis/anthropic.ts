import type Anthropic from "@anthropic-ai/sdk";
import { isObject, type JsonObject, toJson } from "../../../util/json.ts";
import type { Connection, Ending, ModelApi, ModelEvent, ModelRequest } from "../api.ts";
import type { WireMessage, WireReply } from "../dialect.ts";
import { ProviderError } from "../faults.ts";
import type { WireFile } from "../files.ts";
import { count, tokensOf } from "../price.ts";
import { DONE, type Loose, readEvents } from "../stream.ts";
import { post } from "./post.ts";

type StreamEvent = Anthropic.RawMessageStreamEvent | { type: "error"; error: JsonObject };
type Block = Anthropic.ContentBlockParam;

/** A block of thinking, and how many of the reply's other blocks came before it. */
type Thinking = {
  after: number;
  block:
    | { type: "thinking"; thinking: string; signature: string }
    | { type: "redacted_thinking"; data: string };
};

/** A reply's other blocks in their order. A number is the length of a block of text. */
type Layout = (number | "call")[];

/** What goes back with a reply. Without a layout, its text is one block that precedes its calls. */
type Fields = { thinking?: Thinking[]; layout?: Layout };

/** Anthropic's Messages API. */
export const anthropic: ModelApi = {
  async *stream(request, connection) {
    const response = await send(request, connection);
    const reader = new BlockReader();
    let usage: Loose<Anthropic.Usage> = {};
    let reason: string | undefined;

    for await (const event of readEvents<StreamEvent>(response, connection)) {
      if (event === DONE || event.type === "message_stop") break;
      switch (event.type) {
        case "message_start":
          usage = event.message.usage ?? {};
          break;
        case "content_block_start":
          for (const piece of reader.start(event)) yield piece;
          break;
        case "content_block_delta":
          for (const piece of reader.add(event)) yield piece;
          break;
        case "message_delta": {
          // These counts are totals so far, and a null one has not changed.
          const counts = Object.entries(event.usage ?? {}).filter(([, each]) => each !== null);
          usage = { ...usage, ...Object.fromEntries(counts) };
          reason = event.delta.stop_reason ?? reason;
          yield usageIn(usage);
          break;
        }
        case "error":
          throw new ProviderError(event.error);
      }
    }
    const { thinking, layout } = reader;
    if (thinking.length > 0) yield { type: "native", fields: { thinking, layout }, isBound: true };
    if (reason) yield { type: "end", ending: ENDINGS[reason] ?? "error", reason };
  },
};

const ENDINGS: Record<string, Ending> = {
  end_turn: "whole",
  stop_sequence: "whole",
  tool_use: "whole",
  max_tokens: "cut",
  model_context_window_exceeded: "overflow",
  refusal: "refusal",
};

function send(request: ModelRequest, connection: Connection): Promise<Response> {
  const { url, apiKey } = request.endpoint;
  // Anthropic's own clients take a base with no version, so users often write it that way.
  const path = /^\/*$/.test(url.pathname) ? "/v1/messages" : "/messages";
  const headers = { "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) };
  return post({ path, headers, body: bodyOf(request) }, request.endpoint, connection);
}

function bodyOf(request: ModelRequest): Anthropic.MessageCreateParamsStreaming {
  const { cache_control: lifetime, tool_choice, ...params } = request.params;
  const tools = request.tools.map(
    ({ name, description, parameters }): Anthropic.Tool => ({
      name,
      description,
      input_schema: { ...parameters, type: "object" },
    }),
  );
  const system = textBlocks(request.system);
  const messages = toMessages(request.messages);

  // Three places are marked for caching. The system prompt's mark serves every task of the agent.
  // The last user message's serves the next request. The one before it is where the previous
  // request ended, so that cache is found however many blocks have come since.
  const ends = messages.filter(({ role }) => role === "user").slice(-2);
  const marked = [system.at(-1) ?? tools.at(-1), ...ends.map(({ content }) => content.at(-1))];
  const mark = { type: "ephemeral", ...(isObject(lifetime) && lifetime) };
  if (!request.isOneOff) {
    for (const block of marked) if (block) Object.assign(block, { cache_control: mark });
  }

  const choice: object = { tool_choice: request.toolChoice ? { type: "none" } : tool_choice };
  return {
    ...params,
    ...(tools.length > 0 && { tools, ...choice }),
    model: request.endpoint.model,
    stream: true,
    max_tokens: request.outputTokens,
    system: system.length > 0 ? system : undefined,
    messages,
  };
}

/** The results of one reply's calls go in one message, as the API demands. */
function toMessages(messages: WireMessage[]): { role: "user" | "assistant"; content: Block[] }[] {
  const joined: ReturnType<typeof toMessages> = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = joined.at(-1);
    if (last?.role === role) last.content.push(...blocksOf(message));
    else joined.push({ role, content: blocksOf(message) });
  }
  return joined;
}

function blocksOf(message: WireMessage): Block[] {
  if (message.role === "tool") {
    return [{ type: "tool_result", tool_use_id: message.id, content: message.content }];
  }
  const blocks =
    message.role === "user"
      ? [...(message.files ?? []).map(fileBlock), ...textBlocks(message.content)]
      : replyBlocks(message);
  return blocks.length > 0 ? blocks : textBlocks("(no content)");
}

function fileBlock({ name, type, data }: WireFile): Block {
  if (type === "application/pdf") {
    return { type: "document", title: name, source: { type: "base64", media_type: type, data } };
  }
  const media_type = type as Anthropic.Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data } };
}

/** The API refuses a block of text that is blank. */
const textBlocks = (text: string): Anthropic.TextBlockParam[] =>
  text.trim() ? [{ type: "text", text }] : [];

/** The API refuses signed thinking unless the blocks around it are in their first order. */
function replyBlocks({ content, calls, native }: WireReply): Block[] {
  const usual: Layout = [
    ...(content.trim() ? [content.length] : []),
    ...calls.map(() => "call" as const),
  ];
  const { thinking = [], layout = usual }: Fields = native?.fields ?? {};
  const uses = calls.map(
    ({ id, name, arguments: text }): Block => ({
      type: "tool_use",
      id,
      name,
      input: JSON.parse(text),
    }),
  );
  const lastText = layout.findLastIndex((each) => each !== "call");
  let from = 0;
  const places = layout.map((each, index): Block[] => {
    if (each === "call") return uses.splice(0, 1);
    // The text may have been shortened or added to since, so its last block takes whatever is left.
    const text = content.slice(from, index === lastText ? undefined : from + each);
    from += text.length;
    return textBlocks(text.toWellFormed());
  });
  places.push(textBlocks(content.slice(from)), ...uses.map((use) => [use]));
  for (const { after, block } of thinking.toReversed()) {
    const isSigned = block.type === "redacted_thinking" || block.signature !== "";
    if (isSigned) places.splice(after, 0, [block]);
  }
  return places.flat();
}

/** Turns the blocks of one reply into events, and gathers its thinking to be sent back. */
class BlockReader {
  readonly thinking: Thinking[] = [];
  readonly layout: Layout = [];
  /** The position of each call, by the index of its block. */
  readonly #calls = new Map<number, number>();

  *start(event: Anthropic.RawContentBlockStartEvent): Generator<ModelEvent> {
    const { index, content_block: block } = event;
    const after = this.layout.length;
    if (block.type === "text") {
      this.layout.push(0);
      if (block.text) yield this.#text(block.text);
    } else if (block.type === "tool_use") {
      const position = this.#calls.size;
      this.#calls.set(index, position);
      this.layout.push("call");
      // Arguments follow in pieces as a rule, but some gateways send them whole here.
      const isWhole = isObject(block.input) && Object.keys(block.input).length > 0;
      const text = isWhole ? JSON.stringify(block.input) : "";
      yield { type: "call", position, id: block.id, name: block.name, arguments: text };
    } else if (block.type === "thinking") {
      const { type, thinking = "", signature = "" } = block;
      this.thinking.push({ after, block: { type, thinking, signature } });
      yield { type: "reasoning", text: thinking };
    } else if (block.type === "redacted_thinking") {
      this.thinking.push({ after, block: { type: block.type, data: block.data } });
      yield { type: "reasoning", text: block.data };
    }
  }

  *add({ index, delta }: Anthropic.RawContentBlockDeltaEvent): Generator<ModelEvent> {
    const position = this.#calls.get(index);
    const open = this.thinking.at(-1)?.block;
    if (delta.type === "text_delta") {
      yield this.#text(delta.text);
    } else if (delta.type === "input_json_delta" && position !== undefined) {
      yield { type: "call", position, arguments: delta.partial_json };
    } else if (delta.type === "thinking_delta" && open?.type === "thinking") {
      open.thinking += delta.thinking;
      yield { type: "reasoning", text: delta.thinking };
    } else if (delta.type === "signature_delta" && open?.type === "thinking") {
      open.signature = delta.signature;
    }
  }

  #text(text: string): ModelEvent {
    const length = this.layout.at(-1);
    if (typeof length === "number") this.layout[this.layout.length - 1] = length + text.length;
    else this.layout.push(text.length);
    return { type: "text", text };
  }
}

/** Anthropic counts plain, cached and newly cached input apart, and Troika counts them together. */
function usageIn(usage: Loose<Anthropic.Usage>): ModelEvent {
  const cached = count(usage.cache_read_input_tokens);
  const written = count(usage.cache_creation_input_tokens);
  const input = count(usage.input_tokens) + cached + written;
  const reasoning = usage.output_tokens_details?.thinking_tokens;
  const tokens = tokensOf({ input, cached, written, output: usage.output_tokens, reasoning });
  return { type: "usage", tokens, reported: toJson(usage) };
}
