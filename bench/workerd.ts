import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { QUIET } from "../test/support/dev.ts";
import { client } from "../test/support/server.ts";

const OUT = "bench/.wrangler/bundle";
const CLASSES = {
  TROIKA_TASK: "Task",
  TROIKA_TENANT: "Tenant",
  TROIKA_GATE: "Gate",
  SHOP: "Shop",
  FLOOR: "Floor",
};

const bundling = [
  "deploy",
  "--dry-run",
  "--config",
  "bench/wrangler.toml",
  "--outdir",
  join(process.cwd(), OUT),
];
execFileSync(process.execPath, ["node_modules/wrangler/bin/wrangler.js", ...bundling], {
  env: { ...process.env, ...QUIET },
  stdio: "pipe",
});
process.env.MINIFLARE_WORKERD_V8_FLAGS = "--expose-gc";

/** `worker/`, as wrangler bundles it, in a workerd of its own that stores on disk. */
export async function workerd(variables = {}) {
  const storage = mkdtempSync(join(tmpdir(), "troika-"));
  const objects = Object.entries(CLASSES).map(([name, className]) => [
    name,
    { className, useSQLite: true },
  ]);
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      name: "bench",
      modulesRoot: OUT,
      modules: [
        { type: "ESModule", path: `${OUT}/index.js` },
        ...globSync(`${OUT}/*.{yaml,md,html}`).map((path) => ({ type: "Text", path })),
      ],
      compatibilityDate: "2026-12-01",
      durableObjects: Object.fromEntries(objects),
      resourcePersistencePath: storage,
      bindings: {
        TROIKA_ADMIN_KEY: "key",
        MODEL_URL: "https://stand-in.invalid/v1",
        MODEL_NAME: "stand-in",
        ...variables,
      },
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
