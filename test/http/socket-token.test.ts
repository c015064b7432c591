import { expect, onTestFinished, test, vi } from "vitest";
import { mintSocketToken, verifySocketToken } from "../../src/http/socket-token.ts";

const NOW = Date.UTC(2026, 0, 1);
const ann = {
  id: "ann@acme.example",
  role: "user",
  permissions: ["refund"],
  claims: { plan: "gold" },
  secrets: "sealed",
  expiresAt: NOW + 3_600_000,
  token: { subject: "ann@acme.example", issuedAt: NOW },
};

async function mintedFor(caller) {
  vi.setSystemTime(NOW);
  onTestFinished(() => vi.useRealTimers());
  const { token } = await mintSocketToken(caller, "task", "key");
  function verifyAfter(ms, key = "key") {
    vi.setSystemTime(NOW + ms);
    return verifySocketToken(token, "task", key);
  }
  return { token, verifyAfter };
}

test("a socket token lasts 60 seconds, and hands on the end of its maker's credential", async () => {
  const { verifyAfter } = await mintedFor(ann);
  expect(await verifyAfter(59_999)).toMatchObject({ id: ann.id, expiresAt: ann.expiresAt });
  expect(await verifyAfter(60_000)).toMatchObject({ status: 401 });
});

test("it outlasts neither its maker's credential nor the admin key", async () => {
  const { verifyAfter } = await mintedFor({ ...ann, expiresAt: NOW + 5000 });
  expect(await verifyAfter(0, "another key")).toMatchObject({ status: 401 });
  expect(await verifyAfter(5000)).toMatchObject({ status: 401 });
});

test("it holds no claims, permissions or secrets, and does not show its user", async () => {
  const { token, verifyAfter } = await mintedFor(ann);
  expect(await verifyAfter(0)).toEqual({ ...ann, permissions: [], claims: {}, secrets: undefined });
  const readable = token.split(".").map((part) => Buffer.from(part, "base64url").toString());
  expect(readable.join()).not.toContain("acme");
});
