import type OpenAI from "openai";
import { isObject, type Json, type JsonObject, parseJson } from "../../run/json.ts";
import { clip } from "../../run/text.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Tokens } from "./price.ts";
import { type Prompt, type PromptCall, type Reply, type ReplyCall, WHY } from "./prompt.ts";
import { TagFilter } from "./tags.ts";

export interface ModelRequest {
  endpoint: Endpoint;
  prompt: Prompt;
  params: JsonObject;
  outputTokens: number;
  signal: AbortSignal;
}

/** One way to speak to models. Either method may throw. */
export interface ModelApi {
  send(client: OpenAI, request: ModelRequest): Promise<Response>;
  /** Gives a function that writes each event into the draft, and says whether it was the last. */
  reader(draft: Draft): (event: never) => boolean;
  /** A stream that is whole has finished, even if no event said so. */
  mayOmitFinish?: true;
}

/** A reply while it arrives. */
export class Draft {
  text = "";
  thought = "";
  readonly calls: PromptCall[] = [];
  /** What goes back to this model with the reply. */
  readonly fields: JsonObject = {};
  /** In the words of Chat Completions. Absent until the provider says that it has finished. */
  finish: string | undefined;
  usage: { tokens: Tokens; reported: Json } | undefined;
  readonly #think: TagFilter;
  readonly #why: TagFilter | undefined;
  readonly #show: (text: string) => void;

  constructor(options: { startsInThink: boolean; explain?: true; show(text: string): void }) {
    this.#think = new TagFilter("think", options.startsInThink ? "opened" : "leading");
    this.#why = options.explain && new TagFilter("why", "anywhere");
    this.#show = options.show;
  }

  say(piece: string): void {
    const spoken = this.#think.push(piece);
    this.#add(this.#why?.push(spoken) ?? spoken);
  }

  toReply(owner: string): Reply {
    const rest = this.#think.end();
    this.#add(this.#why ? this.#why.push(rest) + this.#why.end() : rest);
    const cut = this.finish === "length" || undefined;
    const hasFields = Object.keys(this.fields).length > 0;
    return {
      text: this.text,
      calls: this.calls.map((call) => this.#toCall(call)),
      cut,
      why: this.#why?.inside.trim() || undefined,
      thought: (this.thought + this.#think.inside).trim() || undefined,
      native: { owner, fields: hasFields ? this.fields : undefined },
    };
  }

  #add(text: string): void {
    this.text += text;
    if (text) this.#show(text);
  }

  /** Arguments that did not arrive whole are never repaired. */
  #toCall({ arguments: text, ...call }: PromptCall): ReplyCall {
    if (this.finish === "length") {
      return { ...call, args: {}, broken: "Your reply was cut off. Call again, more briefly." };
    }
    const args = parseJson(text.trim() || "{}");
    if (!args.ok || !isObject(args.value)) {
      const broken = `The arguments are cut off, or not a valid JSON object: ${clip(text, 200)}`;
      return { ...call, args: {}, broken };
    }
    if (!this.#why) return { ...call, args: args.value };
    const { [WHY]: why, ...rest } = args.value;
    return { ...call, args: rest, why: typeof why === "string" ? why : undefined };
  }
}
