import type { z } from "zod";
import type { FileRecord } from "../../conversation/file.ts";
import { mapSchema } from "../../expr/schema.ts";
import type { JsonObject } from "../../util/json.ts";
import { digest } from "../../util/text.ts";
import type { dialectSchema } from "../config.ts";
import type { Endpoint } from "./endpoint.ts";
import type { WireFile } from "./files.ts";
import { gptVersionOf } from "./gpt-version.ts";
import type { AssistantMessage, Message, PromptCall } from "./prompt.ts";

/** Where providers of one API disagree. A model's `dialect` setting overrides each guess. */
export type Dialect = z.infer<typeof dialectSchema>;

export function dialectOf(host: string, model: string): Dialect {
  const isOpenAi = /(^|\.)openai\.(azure\.)?com$/.test(host);
  const isMistral = host.endsWith("mistral.ai");
  const isGemini = /gemini/i.test(model);
  const isKimi = /kimi|moonshot/i.test(model);
  return {
    maxTokensField: isOpenAi || /\bgpt-[5-9]/.test(model) ? "max_completion_tokens" : "max_tokens",
    emptyContent: host.endsWith("cloudflare.com") || model.startsWith("@cf/") ? "text" : "null",
    reasoning: reasoningOf(host, model),
    callIds: callIdsOf(isMistral || /mistral|mixtral/i.test(model), isKimi),
    thoughtSignatures: isGemini && host.endsWith("googleapis.com"),
    plainSchemas: isGemini || isKimi,
    startsInThink: false,
    streamUsage: !isMistral,
    encryptedReasoning: !/(^|[/:])(chat)?gpt-[34]|-chat-latest$/.test(model),
    cacheBreakpoints: gptVersionOf(model) >= 602,
    imageDetail: isOpenAi || gptVersionOf(model) > 0,
    pdfPart: isGemini && !host.endsWith("openrouter.ai") ? "image_url" : "file",
  };
}

function reasoningOf(host: string, model: string): Dialect["reasoning"] {
  if (host.endsWith("groq.com")) return "never";
  if (/deepseek.*(r1|reasoner)/i.test(model)) return "turn";
  return /deepseek|kimi/i.test(model) ? "always" : "own";
}

function callIdsOf(isMistral: boolean, isKimi: boolean): Dialect["callIds"] {
  if (isMistral) return "mistral";
  return isKimi ? "kimi" : "any";
}

/** A reply whose `native` part is there only if this model made it, and may see it again. */
export type WireReply = AssistantMessage;

export type WireMessage =
  | WireReply
  | { role: "user"; content: string; files?: WireFile[] }
  | { role: "tool"; content: string; id: string };

const ID_FORMS = { any: /^.{1,40}$/, mistral: /^[A-Za-z0-9]{9}$/, kimi: /^functions\..+:\d+$/ };

/**
 * Prepares messages for one model. It removes other models' reasoning, and gives calls unique ids
 * in a form that the model accepts. An id depends only on what precedes it, so caches still hit.
 * Reasoning that was signed with its prompt stays only if `isSignedFor` says that prompt is
 * unchanged.
 */
export function forOwner(
  messages: Message[],
  { owner, dialect }: Pick<Endpoint, "owner" | "dialect">,
  isSignedFor: (index: number, prefix: string) => boolean,
  toWire: (file: FileRecord) => WireFile,
): WireMessage[] {
  const used = new Set<string>();
  const mint = (id: string, name: string): string =>
    dialect.callIds === "kimi"
      ? `functions.${name}:${used.size}`
      : digest(`${used.size} ${id}`).slice(0, 9);
  const idFor = ({ id, name }: PromptCall, isOwn: boolean): string => {
    const usable = ID_FORMS[dialect.callIds].test(id) && (isOwn || /^[\w-]+$/.test(id));
    const chosen = usable && !used.has(id) ? id : mint(id, name);
    used.add(chosen);
    return chosen;
  };

  let unanswered: string[] = [];
  return messages.map((message, index) => {
    if (message.role === "user") return { ...message, files: message.files?.map(toWire) };
    if (message.role === "tool") return { ...message, id: unanswered.shift() ?? "" };
    const isOwn = message.native?.owner === owner;
    const calls = message.calls.map((call) => ({
      ...call,
      id: idFor(call, isOwn),
      signature: isOwn ? call.signature : undefined,
    }));
    unanswered = calls.map((call) => call.id);
    const prefix = message.native?.prefix;
    const isValid = isOwn && (prefix === undefined || isSignedFor(index, prefix));
    return { ...message, calls, native: isValid ? message.native : undefined };
  });
}

/** A tool's parameters, less what the providers with `plainSchemas` refuse. */
export function offeredSchema(schema: JsonObject, dialect: Dialect): JsonObject {
  if (!dialect.plainSchemas) return schema;
  return mapSchema(schema, ({ additionalProperties, prefixItems, ...each }) => {
    if (each.anyOf) delete each.type;
    if (prefixItems) each.items = { anyOf: prefixItems };
    return each;
  });
}
