import type { Json, JsonObject } from "../../util/json.ts";
import type { Fetch } from "../run-context.ts";
import type { Watch } from "../transport.ts";
import type { WireMessage } from "./dialect.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Tokens } from "./price.ts";
import type { Prompt, PromptCall } from "./prompt.ts";

/** One way to speak to models. It turns a neutral request into its own, and its stream into neutral events. */
export interface ModelApi {
  /** Throws a `ProviderError` for what the provider reports. A stream that is cut short just ends. */
  stream(request: ModelRequest, connection: Connection): AsyncIterable<ModelEvent>;
}

export interface ModelRequest extends Omit<Prompt, "messages"> {
  endpoint: Endpoint;
  /** The messages as this model may see them. */
  messages: WireMessage[];
  /** The config's own settings for the provider, such as `temperature`. */
  params: JsonObject;
  outputTokens: number;
}

export interface Connection extends Watch {
  fetch: Fetch;
}

/** Why a reply ended. `cut` is the cap on output, and `overflow` is the model's context window. */
export type Ending = "whole" | "cut" | "overflow" | "refusal" | "error";

export type ModelEvent =
  /**
   * More of the reply's text. Commentary is what a model says on its way to an answer, and is not
   * part of that answer.
   */
  | { type: "text"; text: string; isCommentary?: boolean }
  | { type: "reasoning"; text: string }
  /** More of the call at this position. Its arguments come in pieces, and the rest whole. */
  | ({ type: "call"; position: number } & Partial<PromptCall>)
  /**
   * Fields that must be sent back to this model with the reply, such as its reasoning. `isBound`
   * says that they are signed together with the prompt, so the provider refuses them after any
   * other.
   */
  | { type: "native"; fields: JsonObject; isBound?: boolean }
  /** The token counts so far. A later event replaces an earlier one. */
  | { type: "usage"; tokens: Tokens; reported: Json }
  /** The reply has ended. `reason` is the provider's own word for why. */
  | { type: "end"; ending: Ending; reason: string };
