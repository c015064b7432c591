import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { createTestHarness } from "wrangler";
import { Client } from "../../cli/client.ts";
import { sync } from "../../cli/knowledge/sync.ts";
import { World } from "../../src/testing/index.ts";
import { shopBuild } from "./shop-build.ts";

export const ADMIN_KEY = "test-admin-key";

process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
process.env.WRANGLER_SEND_METRICS = "false";

/** A world that is served on loopback. */
export async function listen() {
  const world = new World();
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const aborter = new AbortController();
    outgoing.on("close", () => aborter.abort());
    try {
      const sent = Buffer.concat(await incoming.toArray());
      const init = {
        method,
        headers,
        body: sent.length > 0 ? sent : undefined,
        signal: aborter.signal,
      };
      const response = await world.fetch(world.origin + incoming.url, init);
      outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
      if (response.body) Readable.fromWeb(response.body).pipe(outgoing);
      else outgoing.end();
    } catch {
      outgoing.destroy();
    }
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(world, {
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}

export const loadArticles = ({ url, token }) =>
  sync(new Client(url, token), "help", "examples/shop/help");

/** The root `wrangler.toml`, bundled and run in workerd. */
export async function startWorker({ secrets = { TROIKA_ADMIN_KEY: ADMIN_KEY } } = {}) {
  // Whatever model a developer's .dev.vars names, tests use the stand-in.
  const standIn = { MODEL_URL: "https://stand-in.invalid/v1", MODEL_NAME: "stand-in" };
  const shop = { configPath: "wrangler.toml", prebuiltWorkerDir: await shopBuild() };
  const withSecrets = (given) => ({
    workers: [{ ...shop, secrets: { ...standIn, ...given } }],
  });
  const harness = createTestHarness(withSecrets(secrets));
  const url = (await harness.listen()).url.origin;
  const admin = client(url, ADMIN_KEY);
  if (secrets.TROIKA_ADMIN_KEY === ADMIN_KEY) await loadArticles(admin);
  return {
    url,
    admin,
    harness,
    /** Restarts on the same storage, and gives the new admin. */
    async changeKey(key) {
      await harness.update(withSecrets({ TROIKA_ADMIN_KEY: key }));
      return client((await harness.listen()).url.origin, key);
    },
    /** Replays every task that was made, then stops. */
    async close() {
      try {
        // The list adds those that were made by other means than this client.
        const listed = (await admin.send("GET", "/v1/tasks?limit=200")).body.tasks ?? [];
        for (const id of new Set([...admin.seen, ...listed.map((task) => task.id)])) {
          const replayed = await admin.send("POST", `/v1/tasks/${id}/replay`);
          if (replayed.status !== 404) assert.deepEqual(replayed.body, { same: true });
        }
      } finally {
        await harness.close();
      }
    },
  };
}

export function client(url, token, seen = new Set()) {
  const open = (method, path, body = undefined, headers = {}) =>
    fetch(url + path, {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        "content-type": "application/json",
        ...headers,
      },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  async function send(...request) {
    const response = await open(...request);
    const text = await response.text();
    const body = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
    if (body.traceId) seen.add(body.id);
    return { status: response.status, headers: response.headers, body };
  }
  async function ok(...request) {
    const { status, body } = await send(...request);
    assert.ok(status < 300, `${request[0]} ${request[1]}: ${status} ${JSON.stringify(body)}`);
    return body;
  }
  return {
    url,
    token,
    seen,
    open,
    send,
    ok,
    configure: (config) => ok("PUT", "/v1/config", config),
    as: async (user, grant = {}) =>
      client(url, (await ok("POST", "/v1/tokens", { user, ...grant })).token, seen),
    start: (agent, input = "Go.", headers = {}) =>
      ok("POST", "/v1/tasks", { agent, input }, headers),
    run: (agent, input = "Go.", headers = {}) =>
      ok("POST", "/v1/tasks?wait=20", { agent, input }, headers),
    rest: (task) => ok("GET", `/v1/tasks/${task.id}?wait=20`),
    say: (task, input, more = {}) =>
      ok("POST", `/v1/tasks/${task.id}/messages?wait=20`, { input, ...more }),
    /** Answers the task's oldest ask. */
    async answer(task, decision, more = {}) {
      const [ask] = (await this.rest(task)).asks;
      return ok("POST", `/v1/tasks/${task.id}/asks/${ask.id}?wait=20`, { decision, ...more });
    },
  };
}

/** A Worker that mounts Troika under a prefix. `admin` reaches Troika, and `host` the Worker's root. */
export async function startHost(prefix) {
  const harness = createTestHarness({
    workers: [
      {
        configPath: "test/support/host/wrangler.toml",
        vars: { PREFIX: prefix },
        secrets: { TROIKA_ADMIN_KEY: ADMIN_KEY },
      },
    ],
  });
  const { origin } = (await harness.listen()).url;
  const admin = client(origin + prefix.replace(/\/$/, ""), ADMIN_KEY);
  return { admin, host: client(origin), harness, [Symbol.asyncDispose]: () => harness.close() };
}
