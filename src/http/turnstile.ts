import type { Fetch } from "../harness/run-context.ts";
import { reject } from "./errors.ts";

const SITEVERIFY = "https://challenges.cloudflare.com/turnstile/v0/siteverify";
const SITEVERIFY_MS = 10_000;

/** Only these codes are the visitor's fault. Any other is the deployment's, or Cloudflare's. */
const BAD_TOKEN = ["missing-input-response", "invalid-input-response", "timeout-or-duplicate"];

interface Verdict {
  success?: boolean;
  "error-codes"?: string[];
}

/** Asks Turnstile about a visitor's token, which is `response`, and rejects unless it is good. */
export async function verifyTurnstile(
  question: { secret: string; response: string; remoteip: string | undefined },
  fetch: Fetch,
): Promise<void> {
  const { isOk, success, codes } = await fetch(SITEVERIFY, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(question),
    signal: AbortSignal.timeout(SITEVERIFY_MS),
  })
    .then(async (answer) => {
      const { success, "error-codes": codes } = await answer.json<Verdict>();
      return { isOk: answer.ok, success, codes: [codes ?? []].flat().map(String) };
    })
    .catch(() => reject("unavailable", "Turnstile could not be reached. Try again."));
  if (success === true) return;

  if (codes.some((code) => code.endsWith("-secret"))) {
    reject("unavailable", "Turnstile did not accept the secret in visitors.turnstileSecret.");
  }
  const isTokenBad = codes.length > 0 ? codes.every((code) => BAD_TOKEN.includes(code)) : isOk;
  if (isTokenBad) reject("forbidden", "Turnstile did not accept the token.");
  reject("unavailable", "Turnstile could not check the token. Try again.");
}
