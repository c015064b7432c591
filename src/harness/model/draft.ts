import { Buffer } from "node:buffer";
import { isObject, parseJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { losesDigits, parseNumbersWith } from "../../util/numbers.ts";
import { clip } from "../../util/text.ts";
import { TooLarge } from "../transport.ts";
import type { ModelEvent } from "./api.ts";
import { type PromptCall, type Reply, type ReplyCall, WHY } from "./prompt.ts";
import { TagFilter } from "./tags.ts";

type EventOf<Type> = Extract<ModelEvent, { type: Type }>;

export interface DraftOptions {
  /** The reply begins with reasoning that has a closing `</think>` but no opening tag. */
  startsInThink: boolean;
  /** The model was asked for its reasons, which are taken out of what it says. */
  explain?: true;
  /** This callback is given each piece of the text that a user may see. */
  show(text: string): void;
}

/**
 * Each call counts as this many bytes besides its text, so that an endless stream of empty calls
 * still meets the size limit.
 */
const CALL_BYTES = 64;

/** A reply while it arrives, built from the events of any API. */
export class Draft {
  /** The size of all that the model has written, and of the part of it that was reasoning. */
  bytes = 0;
  reasoningBytes = 0;
  usage: EventOf<"usage"> | undefined;
  /** How the reply ended. It is absent until the provider says that it has finished. */
  end: EventOf<"end"> | undefined;
  #native: EventOf<"native"> | undefined;
  #text = "";
  #commentary = "";
  #isInCommentary = false;
  #reasoning = "";
  readonly #calls: PromptCall[] = [];
  readonly #think: TagFilter;
  readonly #why: TagFilter | undefined;
  readonly #show: (text: string) => void;

  constructor(options: DraftOptions) {
    this.#think = new TagFilter("think", options.startsInThink ? "opened" : "leading");
    this.#why = options.explain && new TagFilter("why", "anywhere");
    this.#show = options.show;
  }

  /** Adds one event to the reply. Throws if the reply has grown too large to keep. */
  add(event: ModelEvent): void {
    switch (event.type) {
      case "text":
        this.#count(event.text);
        this.#addText(event);
        break;
      case "reasoning":
        this.reasoningBytes += this.#count(event.text);
        this.#reasoning += event.text;
        break;
      case "call":
        this.#addToCall(event);
        break;
      case "native":
        this.#native = event;
        break;
      case "usage":
        this.usage = event;
        break;
      case "end":
        this.end = event;
        break;
    }
  }

  /** Returns the finished reply. `prefixHash` gives the hash of the prompt that it answers. */
  finish(owner: string, prefixHash: () => string): Reply {
    const rest = this.#think.end();
    this.#say(this.#why ? this.#why.push(rest) + this.#why.end() : rest);
    this.reasoningBytes += Buffer.byteLength(this.#think.inside);
    const native = this.#native;
    return {
      text: this.#text,
      commentary: this.#commentary || undefined,
      calls: this.#calls.map((call) => this.#toCall(call)),
      cut: this.end?.ending === "cut" || undefined,
      why: this.#why?.inside.trim() || undefined,
      // Reasoning that goes back to the model is among the native fields, and is not kept twice.
      thought: ((native ? "" : this.#reasoning) + this.#think.inside).trim() || undefined,
      native: { owner, fields: native?.fields, prefix: native?.isBound ? prefixHash() : undefined },
    };
  }

  #count(text: string): number {
    const bytes = Buffer.byteLength(text);
    this.bytes += bytes;
    if (this.bytes > LIMITS.responseBytes) throw new TooLarge();
    return bytes;
  }

  #addText({ text, isCommentary = false }: EventOf<"text">): void {
    if (this.#isInCommentary && !isCommentary && this.#text) {
      this.#commentary += this.#text;
      this.#text = "";
      this.#show("\n\n");
    }
    this.#isInCommentary = isCommentary;
    const spoken = this.#think.push(text);
    this.#say(this.#why?.push(spoken) ?? spoken);
  }

  #say(text: string): void {
    this.#text += text;
    if (text) this.#show(text);
  }

  #addToCall(piece: EventOf<"call">): void {
    const { position, id = "", name = "", arguments: text = "" } = piece;
    const call = this.#calls[position] ?? { id: "", name: "", arguments: "" };
    if (position === this.#calls.length) this.bytes += CALL_BYTES;
    this.#count(text + (call.id ? "" : id) + (call.name ? "" : name));
    this.#calls[position] = call;
    call.id ||= id;
    call.name ||= name;
    call.arguments += text;
    call.signature = piece.signature ?? call.signature;
  }

  /**
   * Parses a call's arguments. Incomplete ones are never repaired: the call is marked as broken.
   */
  #toCall({ arguments: text, ...call }: PromptCall): ReplyCall {
    if (this.end?.ending === "cut") {
      return { ...call, args: {}, broken: "Your reply was cut off. Call again, more briefly." };
    }
    const rounded: string[] = [];
    const args = parseJson(text.trim() || "{}", (json) =>
      parseNumbersWith(json, (value, written) => {
        if (!losesDigits(value, written)) return value;
        rounded.push(written);
        return written;
      }),
    );
    if (!args.ok || !isObject(args.value)) {
      const broken = `The arguments are cut off, or not a valid JSON object: ${clip(text, 200)}`;
      return { ...call, args: {}, broken };
    }
    if (rounded[0]) {
      const broken = `${clip(rounded[0], 100)} has too many digits for a number, and would be rounded. Give it as a string.`;
      return { ...call, args: args.value, broken };
    }
    if (!this.#why) return { ...call, args: args.value };
    const { [WHY]: why, ...rest } = args.value;
    return { ...call, args: rest, why: typeof why === "string" ? why : undefined };
  }
}
