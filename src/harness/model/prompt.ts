import type { FileRecord } from "../../conversation/file.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { paragraphs } from "../../util/text.ts";

/** What a provider gave that only the same model may see again, such as signed reasoning. */
export type Native = {
  /** Names the endpoint and model that made it. */
  owner: string;
  fields?: JsonObject;
  /**
   * The hash of the prompt that was replied to. It is set if the fields are valid only after that
   * exact prompt.
   */
  prefix?: string;
};

export interface ToolOffer {
  name: string;
  description: string;
  parameters: JsonObject;
}

export interface PromptCall {
  /** The provider's id for the call. Providers reuse ids, so Troika never uses one as a key. */
  id: string;
  name: string;
  /** The arguments as text, which is always valid JSON. */
  arguments: string;
  signature?: Json;
}

/** `files` are images and PDFs. The content names them, so a model that is not sent them still knows. */
export type UserMessage = { role: "user"; content: string; files?: FileRecord[] };

export type AssistantMessage = {
  role: "assistant";
  content: string;
  commentary?: string;
  calls: PromptCall[];
  native?: Native;
};

/** The `tool` messages after an `assistant` one are the results of its calls, in order. */
export type Message = UserMessage | { role: "tool"; content: string } | AssistantMessage;

export interface Prompt {
  system: string;
  messages: Message[];
  tools: ToolOffer[];
  /** The tools may not be called. They are still sent, so that the provider's cache holds. */
  toolChoice?: "none";
  /** No later prompt will begin with this one, so it is not worth the price of caching. */
  isOneOff?: true;
}

export type ReplyCall = {
  id: string;
  name: string;
  args: Json;
  /** Why the call must not run. */
  broken?: string;
  /** The model's reason, where the agent has `explain`. */
  why?: string;
  signature?: Json;
};

export type Reply = {
  text: string;
  /** What the model said on its way to `text`, where its API tells the two apart. */
  commentary?: string;
  calls: ReplyCall[];
  /** The model ran out of output tokens. */
  cut?: true;
  why?: string;
  /** Reasoning that came as text. It is for staff, and is not sent back. */
  thought?: string;
  native?: Native;
};

/** Returns all the text of a reply that a user who watched it stream has seen. */
export const spokenText = ({ commentary, text }: Reply): string => paragraphs(commentary, text);

/** The parameter in which a model explains a call. */
export const WHY = "_why";

/** The most that a wire format adds around one call, one result or one offered tool. */
export const WRAPPING_BYTES = 56;

/** Few tokenizers average fewer bytes to a token than this, so estimates of tokens err high. */
export const CAUTIOUS_BYTES_PER_TOKEN = 3;

export const estimateTokens = (bytes: number): number =>
  Math.ceil(bytes / CAUTIOUS_BYTES_PER_TOKEN);

export const question = (system: string, content: string): Prompt => ({
  system,
  messages: [{ role: "user", content }],
  tools: [],
  isOneOff: true,
});
