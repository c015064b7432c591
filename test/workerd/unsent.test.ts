// Whether a request has left depends on how far workerd reads its body ahead. Wrangler's test harness
// sends requests on through Node, which hides that, so these tests use a workerd of their own.

import { buildSync } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listen } from "../support/server.ts";

const WORKER = `
  import { Upload } from "./src/harness/model/upload.ts";
  export default {
    async fetch(request) {
      const { url, body } = await request.json();
      const upload = new Upload();
      await upload.wrap((...sent) => fetch(...sent))(url, { method: "POST", body }).catch(() => {});
      return Response.json(upload.mayHaveArrived);
    },
  };`;
const SIZES = [20, 200_000];

let miniflare, world;

beforeAll(async () => {
  const stdin = { contents: WORKER, resolveDir: "." };
  const bundling = { stdin, bundle: true, format: "esm", external: ["node:*"], write: false };
  const script = buildSync(bundling).outputFiles[0].text;
  const options = { script, modules: true, compatibilityDate: "2026-12-01", cf: false };
  miniflare = new Miniflare(convertV4MiniflareOptions({ ...options, handleStructuredLogs() {} }));
  world = await listen();
});
afterAll(async () => {
  await miniflare.dispose();
  world.close();
});

async function mayHaveArrived(url, bytes) {
  const body = JSON.stringify({ url, body: "x".repeat(bytes) });
  return (await fetch(await miniflare.ready, { method: "POST", body })).json();
}

test.for(SIZES)("%i bytes whose connection is refused have not arrived", async (bytes) => {
  const gone = await listen();
  gone.close();
  expect(await mayHaveArrived(gone.origin, bytes)).toBe(false);
});

test.for(SIZES)("%i bytes that a server read before it hung up may have", async (bytes) => {
  const server = world.service(() => Promise.reject(new Error("Hang up.")));
  expect(await mayHaveArrived(server.url, bytes)).toBe(true);
  expect(server.calls[0].headers.get("content-length")).toBe(String(bytes));
});
