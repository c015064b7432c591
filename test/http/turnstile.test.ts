import { expect, test } from "vitest";
import { verifyTurnstile } from "../../src/http/turnstile.ts";

const failing = (...codes) => ({ success: false, "error-codes": codes });

test.for([
  [200, { success: true }, undefined],
  [200, failing("invalid-input-response"), 403],
  [200, failing("timeout-or-duplicate"), 403],
  [200, failing(), 403],
  [400, failing("invalid-input-secret"), 503],
  [400, failing("missing-input-secret", "invalid-input-response"), 503],
  [200, failing("internal-error"), 503],
  [400, failing("bad-request"), 503],
  [502, {}, 503],
  [200, null, 503],
])("when Turnstile answers %i with %j, the visitor gets %s", async ([status, body, expected]) => {
  const answer = async () => Response.json(body, { status });
  const thrown = await verifyTurnstile({ secret: "s", response: "t" }, answer).catch(
    (each) => each,
  );
  expect(thrown?.refusal.status).toBe(expected);
});
