import { readBody } from "../../harness/tool/response-body.ts";
import type { ToolSource } from "../../harness/tool/tool.ts";
import { isObject, messageOf } from "../../util/json.ts";
import { oneText } from "./shared.ts";

const SANDBOX_BINDING = "TROIKA_SANDBOX";

/** The sandbox's CPU limit. Cloudflare enforces it in production, but not in local development. */
const CPU_MS = 5000;
const OUTPUT_CHARS = 100_000;

/** The part of a Worker Loader binding that is used. */
interface Loader {
  load(worker: object): { getEntrypoint(): { fetch: typeof fetch } };
}

const MAIN = `
import run from "./code.js";
export default {
  async fetch() {
    const logs = [];
    console.log = (...parts) => {
      if (logs.length < 200) logs.push(parts.map((p) => (typeof p === "string" ? p : JSON.stringify(p))).join(" "));
    };
    let text;
    try {
      const result = (await run()) ?? null;
      text = JSON.stringify({ result, logs }, (_, v) => (typeof v === "bigint" ? String(v) : v));
    } catch (error) {
      text = JSON.stringify({ error: String(error) });
    }
    if (text.length > ${OUTPUT_CHARS}) text = '{"error":"The output is over ${OUTPUT_CHARS} characters."}';
    return new Response(text, { headers: { "content-type": "application/json" } });
  },
};`;

export const runCode: ToolSource = {
  description:
    "Runs the body of an async JavaScript function, with no network or files. Return the result.",
  parameters: oneText("code"),
  effect: "read",
  timeoutSeconds: 10,
  retries: 0,
  // The model wrote the code, and so chose its result.
  untrusted: true,
  action: {
    async send({ args, io, signal }) {
      const loader = io.env[SANDBOX_BINDING] as Loader | undefined;
      if (!loader) return { verdict: "refused", error: `There is no ${SANDBOX_BINDING} binding.` };
      try {
        const worker = loader.load({
          compatibilityDate: "2026-12-01",
          mainModule: "main.js",
          modules: { "main.js": MAIN, "code.js": `export default async () => {\n${args.code}\n};` },
          env: {},
          // This must be null. If it were left out, the sandboxed code could reach the network.
          globalOutbound: null,
          limits: { cpuMs: CPU_MS },
        });
        const body = await readBody(
          await worker.getEntrypoint().fetch("http://sandbox/", { signal }),
        );
        if (!isObject(body) || "error" in body) {
          return { verdict: "refused", error: String(isObject(body) ? body.error : body) };
        }
        const hasLogs = Array.isArray(body.logs) && body.logs.length > 0;
        return { verdict: "ok", body: hasLogs ? body : (body.result ?? null) };
      } catch (thrown) {
        return { verdict: "refused", error: messageOf(thrown) };
      }
    },
  },
};
