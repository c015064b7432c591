import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { QUIET } from "../test/support/dev.ts";
import { client } from "../test/support/server.ts";

const CLASSES = {
  TROIKA_TASK: "Task",
  TROIKA_TENANT: "Tenant",
  TROIKA_GATE: "Gate",
  SHOP: "Shop",
  FLOOR: "Floor",
};

const bundles = new Map();

/** Bundles a Worker of the checkout at `root`, once, and gives Miniflare's options for its code. */
function bundle(root, config) {
  const out = join(root, dirname(config), ".wrangler/bundle");
  const command = [
    "node_modules/wrangler/bin/wrangler.js",
    "deploy",
    "--dry-run",
    "--config",
    config,
    "--outdir",
    out,
  ];
  if (!bundles.has(out))
    bundles.set(
      out,
      execFileSync(process.execPath, command, {
        cwd: root,
        env: { ...process.env, ...QUIET },
        stdio: "pipe",
      }),
    );
  return {
    modulesRoot: out,
    modules: [
      { type: "ESModule", path: `${out}/index.js` },
      ...globSync(`${out}/*.{yaml,md,html}`).map((path) => ({ type: "Text", path })),
      ...globSync(`${out}/*.wasm`).map((path) => ({ type: "CompiledWasm", path })),
    ],
    compatibilityDate: "2026-12-01",
  };
}

process.env.MINIFLARE_WORKERD_V8_FLAGS = "--expose-gc";

/** `worker/`, as wrangler bundles it, in a workerd of its own that stores on disk. `root` may be another checkout. */
export async function workerd(variables = {}, { root = resolve(), withThink = false } = {}) {
  const storage = mkdtempSync(join(tmpdir(), "troika-"));
  const objects = Object.entries(CLASSES).map(([name, className]) => [
    name,
    { className, useSQLite: true },
  ]);
  const troika = {
    name: "bench",
    ...bundle(root, "bench/wrangler.toml"),
    durableObjects: Object.fromEntries(objects),
    bindings: {
      TROIKA_ADMIN_KEY: "key",
      MODEL_URL: "https://stand-in.invalid/v1",
      MODEL_NAME: "stand-in",
      ...variables,
    },
    serviceBindings: withThink ? { THINK: "think" } : {},
  };
  const think = withThink && {
    name: "think",
    ...bundle(root, "bench/think/wrangler.toml"),
    durableObjects: { CLERK: { className: "Clerk", useSQLite: true } },
  };
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      workers: [troika, think].filter(Boolean),
      resourcePersistencePath: storage,
      cf: false,
      unsafeInspectorProxy: true,
      inspectorPort: 0,
      handleStructuredLogs() {},
    }),
  );
  return {
    ...client((await miniflare.ready).origin, "key"),

    /** Gives a function that sends a command of the DevTools protocol. */
    async inspector() {
      const { host } = await miniflare.getInspectorURL();
      const [target] = await (await fetch(`http://${host}/json`)).json();
      const socket = new WebSocket(target.webSocketDebuggerUrl, {
        headers: { origin: "http://localhost" },
      });
      await new Promise((onopen, onerror) => Object.assign(socket, { onopen, onerror }));
      let sent = 0;
      return (method, params) =>
        new Promise((answered) => {
          const id = ++sent;
          socket.onmessage = ({ data }) =>
            data.startsWith(`{"id":${id},`) && answered(JSON.parse(data).result);
          socket.send(JSON.stringify({ id, method, params }));
        });
    },

    async [Symbol.asyncDispose]() {
      await miniflare.dispose();
      rmSync(storage, { recursive: true });
    },
  };
}
