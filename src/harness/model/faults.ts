import { APIError } from "openai";
import { type RetryHint, retryAfterMs } from "../../run/backoff.ts";
import { isObject, type Json, type JsonObject, messageOf } from "../../run/json.ts";
import { TooLarge } from "../transport.ts";

export interface Fault {
  /** `switch` means that this model will not do: fall back, or fail. */
  remedy: "retry" | "switch" | "compact";
  message: string;
}

/** A failure that a provider reported within a 200. */
export class InStreamError extends Error {
  readonly body: JsonObject;

  constructor(reported: Json) {
    const body = isObject(reported) ? reported : { message: reported };
    super(typeof body.message === "string" ? body.message : JSON.stringify(body));
    this.body = body;
  }
}

const OUT_OF_CREDIT_CODE = /insufficient_quota|exceeded_current_quota|billing|^1113 /;
const OUT_OF_CREDIT_TEXT = /insufficient balance|credit balance|余额不足/i;
const THROTTLED_CODE = /rate_limit|RESOURCE_EXHAUSTED|throttl/i;
const OVERFLOW_CODE = /context_length_exceeded|exceed_context_size|context_window_exceeded/;
const OVERFLOW_TEXT =
  /maximum context length|exceeds the context window|prompt is too long|input token count.{0,80}exceeds|range of input length|maximum allowed input length|too large for model|reduce the length/i;

export interface Classified extends Fault, RetryHint {
  /** The provider answered with an error status, so it charged nothing. */
  refused: boolean;
}

/** Goes by status, code and type first, since the text of one error often resembles another's. */
export function classify(thrown: unknown, now: number): Classified {
  const cause = thrown instanceof APIError && thrown.cause ? thrown.cause : thrown;
  const message = messageOf(cause);
  const response = cause instanceof APIError ? cause : undefined;
  const reported = cause instanceof InStreamError ? cause.body : response?.error;
  const body: JsonObject = isObject(reported) ? reported : {};
  const bodyStatus = Number(body.code ?? body.status_code);
  const status = response?.status ?? (bodyStatus >= 400 && bodyStatus < 600 ? bodyStatus : 0);
  const code = `${body.code} ${body.type} ${body.status}`;
  const delay = /"retryDelay":\s*"([\d.]+)s"/.exec(JSON.stringify(body))?.[1];

  const remedy = (): Fault["remedy"] => {
    if (cause instanceof TooLarge) return "switch";
    if (status === 402 || OUT_OF_CREDIT_CODE.test(code)) return "switch";
    if (OUT_OF_CREDIT_TEXT.test(message)) return "switch";
    // With 413, the request alone is over the allowance of a minute, so waiting cannot help.
    if (status === 429 || THROTTLED_CODE.test(code)) return status === 413 ? "switch" : "retry";
    if (status === 413 || OVERFLOW_CODE.test(code) || OVERFLOW_TEXT.test(message)) return "compact";
    if (status === 400 && message.includes("(no body)")) return "compact";
    if (code.includes("tool_use_failed")) return "retry";
    if (status === 0) return /invalid_request|content_filter/.test(code) ? "switch" : "retry";
    return status >= 500 || status === 408 || status === 409 ? "retry" : "switch";
  };
  return {
    remedy: remedy(),
    message,
    refused: response?.status !== undefined,
    retryAfterMs:
      retryAfterMs(response?.headers, now) ?? (delay ? Number(delay) * 1000 : undefined),
  };
}
