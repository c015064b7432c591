import { type RetryHint, retryAfterMs } from "../../util/backoff.ts";
import { isObject, type Json, type JsonObject, messageOf, parseJson } from "../../util/json.ts";
import { bounded, TooLarge } from "../transport.ts";

/** Why an attempt failed, and what may mend it. */
export interface Fault {
  remedy:
    | "retry"
    /** The provider is throttling, which passes with time. */
    | "wait"
    /** This model will not do, so the run falls back or fails. */
    | "switch"
    | "compact"
    /** The model used up its output tokens on thinking, and needs more of them. */
    | "enlarge"
    /** The provider refuses the signed thinking that was sent back to it. */
    | "unsign"
    /** The provider may have refused one of the prompt's files. */
    | "detach";
  message: string;
  /** The HTTP status, if the provider refused the request. It then charged nothing. */
  status?: number;
  /** With `detach`, the ids of the files that the next attempt leaves out. By default it is all. */
  withhold?: string[];
}

/** A failure that a provider reported, with an error status or within a 200. */
export class ProviderError extends Error {
  readonly body: JsonObject;
  readonly response: Pick<Response, "status" | "headers"> | undefined;

  constructor(reported: Json, response?: Response) {
    const body = isObject(reported) ? reported : { message: reported };
    const words = typeof body.message === "string" ? body.message : JSON.stringify(body);
    super(response ? `${response.status} ${words || "(no body)"}` : words);
    this.body = body;
    this.response = response;
  }
}

/** Reads the error in a response that is not a success. */
export async function refusalIn(response: Response): Promise<ProviderError> {
  const text = await bounded(response).text();
  const parsed = parseJson(text);
  // Gemini wraps its error in a list.
  const [body = text] = parsed.ok ? [parsed.value].flat() : [];
  return new ProviderError((isObject(body) && body.error) || body, response);
}

/** DashScope reports its limit of tokens a minute under the code that means no credit elsewhere. */
const MINUTE_QUOTA_TEXT = /allocated quota exceeded/i;
const OUT_OF_CREDIT_CODE =
  /insufficient_quota|exceeded_current_quota|billing|spend_limit_reached|^1113 /;
const OUT_OF_CREDIT_TEXT = /insufficient balance|credit balance|API usage limits|余额不足/i;
const THROTTLED_CODE = /rate_limit|RESOURCE_EXHAUSTED|throttl/i;
const OVERFLOW_CODE = /context_length_exceeded|exceed_context_size|context_window_exceeded/;
const OVERFLOW_TEXT =
  /maximum context length|exceeds the context window|exceed context limit|prompt is too long|input token count.{0,80}exceeds|range of input length|maximum allowed input length|too large for model|reduce the length/i;
const VOID_SIGNATURE_TEXT =
  /invalid \W?signature\W? in \W?thinking|thinking\W? blocks .{0,60}cannot be modified/i;
/** Within a stream there is no status, and these codes say that the same request would fail again. */
const BAD_FILE_CODE = /image|invalid_(file|pdf|base64)|unsupported_(file|media)/;
const BAD_REQUEST_CODE = /invalid_(request|prompt)|content_filter|_policy|data_residency/;

function codeOf({ body }: ProviderError): string {
  const detail = isObject(body.details) ? body.details.error_code : undefined;
  return `${body.code} ${body.type} ${body.status} ${detail}`;
}

export const isOutOfCredit = (error: ProviderError): boolean =>
  !MINUTE_QUOTA_TEXT.test(error.message) &&
  (error.response?.status === 402 ||
    OUT_OF_CREDIT_CODE.test(codeOf(error)) ||
    OUT_OF_CREDIT_TEXT.test(error.message));

function statusOf({ body, response }: ProviderError): number {
  const inBody = Number(body.code ?? body.status_code);
  return response?.status ?? (inBody >= 400 && inBody < 600 ? inBody : 0);
}

/** Whether the provider refused what the request held, which a file in it may be the cause of. */
export function isContentRefused(thrown: unknown): boolean {
  if (!(thrown instanceof ProviderError) || isOutOfCredit(thrown)) return false;
  const status = statusOf(thrown);
  const code = codeOf(thrown);
  const isInvalid =
    status === 0
      ? BAD_FILE_CODE.test(code) || code.includes("invalid_request")
      : [400, 415, 422].includes(status);
  return status === 413 || (isInvalid && remedyFor(thrown) === "switch");
}

export function classify(thrown: unknown, now: number): Fault & RetryHint {
  const message = messageOf(thrown);
  if (!(thrown instanceof ProviderError)) {
    return { remedy: thrown instanceof TooLarge ? "switch" : "retry", message };
  }
  const { body, response } = thrown;
  const delay = /"retryDelay":\s*"([\d.]+)s"/.exec(JSON.stringify(body))?.[1];
  return {
    remedy: remedyFor(thrown),
    message,
    status: response?.status,
    retryAfterMs:
      retryAfterMs(response?.headers, now) ?? (delay ? Number(delay) * 1000 : undefined),
  };
}

/** Goes by status, code and type first, since the text of one error often resembles another's. */
function remedyFor(error: ProviderError): Fault["remedy"] {
  const { message } = error;
  const status = statusOf(error);
  const code = codeOf(error);

  if (isOutOfCredit(error)) return "switch";
  if (status === 429 || THROTTLED_CODE.test(code) || MINUTE_QUOTA_TEXT.test(message)) {
    // With 413, the request alone is over the allowance of a minute, so waiting cannot help.
    return status === 413 ? "switch" : "wait";
  }
  if (status === 413 || OVERFLOW_CODE.test(code) || OVERFLOW_TEXT.test(message)) return "compact";
  if (status === 400 && message.includes("(no body)")) return "compact";
  if (VOID_SIGNATURE_TEXT.test(message)) return "unsign";
  if (code.includes("tool_use_failed")) return "retry";
  if (status === 0)
    return BAD_REQUEST_CODE.test(code) || BAD_FILE_CODE.test(code) ? "switch" : "retry";
  return status >= 500 || status === 408 || status === 409 ? "retry" : "switch";
}
