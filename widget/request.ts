// One request to the deployment, and what its failure means for a customer.

import type { Strings } from "./strings.ts";

/** What went wrong, as the name of the words that say so. */
export type Problem = keyof Strings;

export interface Failure {
  ok: false;
  problem: Problem;
  /** Absent if the deployment gave no answer to this request. */
  status?: number;
  retryAfterMs?: number;
  /** The deployment's own account, which is for developers. */
  detail?: string;
  /** What fills the gap in the problem's words, if they have one. */
  subject?: string;
}

export type Answer<Value> = { ok: true; value: Value } | Failure;

export const UNREACHABLE: Failure = { ok: false, problem: "unreachable" };

/** Whether the same request may well succeed in a moment. */
export const isPassing = ({ problem }: Failure): boolean =>
  problem === "unreachable" || problem === "tooFast";

export interface RequestOptions {
  token?: string;
  /** With a body, the request is a POST. */
  body?: object;
  idempotencyKey?: string;
  /** The answer is a file, and not JSON. */
  isFile?: boolean;
}

/** A link can go silent without closing, so every request has an end. A large one gets longer. */
const TIMEOUT_MS = { usual: 15_000, file: 300_000 };
const SLOWEST_BYTES_PER_MS = 20;
/** Nobody watches a message wait for longer than this. */
const LONGEST_WAIT_MS = 120_000;

export async function request<Value>(url: string, options: RequestOptions): Promise<Answer<Value>> {
  const { token, idempotencyKey, isFile } = options;
  const body = JSON.stringify(options.body) as string | undefined;
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(body && { "content-type": "application/json" }),
    ...(idempotencyKey && { "idempotency-key": idempotencyKey }),
  };
  const aborter = new AbortController();
  const uploadMs = (body?.length ?? 0) / SLOWEST_BYTES_PER_MS;
  const timer = setTimeout(() => aborter.abort(), TIMEOUT_MS[isFile ? "file" : "usual"] + uploadMs);
  try {
    const method = body ? "POST" : "GET";
    // A browser would make a GET wait for an earlier one of the same address, in case it can be cached.
    const init = { method, headers, body, signal: aborter.signal, cache: "no-store" } as const;
    const response = await fetch(url, init);
    if (!response.ok) return await failureOf(response);
    if (response.status === 204) return { ok: true, value: undefined as Value };
    return { ok: true, value: await (isFile ? response.blob() : response.json()) };
  } catch {
    return UNREACHABLE;
  } finally {
    clearTimeout(timer);
  }
}

async function failureOf(response: Response): Promise<Failure> {
  const { status, headers } = response;
  const retryAfterMs = Number(headers.get("retry-after")) * 1000 || 0;
  const problem = problemOf(status, retryAfterMs);
  return { ok: false, problem, status, retryAfterMs, detail: await response.text() };
}

const PROBLEMS: Record<number, Problem> = {
  401: "signIn",
  403: "blocked",
  408: "unreachable",
  413: "tooLarge",
};

function problemOf(status: number, retryAfterMs: number): Problem {
  if (status === 429) return retryAfterMs > LONGEST_WAIT_MS ? "busy" : "tooFast";
  return status >= 500 ? "unreachable" : (PROBLEMS[status] ?? "refused");
}

/** Tells whoever set the page up of a cause that would mean nothing to a customer. */
export const report = (what: string, cause?: unknown): void =>
  console.error(`Troika: ${what}`, cause ?? "");
