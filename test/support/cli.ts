import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { QUIET } from "./dev.ts";

/** With this, the command line starts twice as fast after its first run. */
const NODE_COMPILE_CACHE = resolve("node_modules/.cache/node");

/** Runs a program to its end, however that is. */
export const run = (program, args, { cwd = ".", env = {}, input = "" } = {}) =>
  new Promise((finish) => {
    const options = { cwd, env: { ...process.env, ...QUIET, NODE_COMPILE_CACHE, ...env } };
    const child = execFile(program, args, options, (_failure, out, err) =>
      finish({ code: child.exitCode, out, err }),
    );
    child.stdin.on("error", () => {}).end(input);
  });

export const troika = (args, options) =>
  run(process.execPath, [resolve("cli/main.ts"), ...args], options);

/** The command line, for a test's client. */
export const troikaFor =
  ({ url, token }) =>
  (args, options) =>
    troika(args, { ...options, env: { TROIKA_URL: url, TROIKA_TOKEN: token } });

/** Starts the command line, and leaves its input open. `out` and `err` grow as it prints. */
export function startTroika({ url, token }, args) {
  const env = {
    ...process.env,
    ...QUIET,
    NODE_COMPILE_CACHE,
    TROIKA_URL: url,
    TROIKA_TOKEN: token,
  };
  const child = spawn(process.execPath, [resolve("cli/main.ts"), ...args], { env });
  onTestFinished(() => void child.kill());
  const closed = once(child, "close");
  const program = {
    out: "",
    err: "",
    type: (line) => child.stdin.write(`${line}\n`),
    /** Ends its input, and gives its exit code. */
    async leave() {
      child.stdin.end();
      return (await closed)[0];
    },
  };
  child.stdout.on("data", (text) => {
    program.out += text;
  });
  child.stderr.on("data", (text) => {
    program.err += text;
  });
  return program;
}

/** A folder that lasts for one test. Objects are written as JSON. */
export function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "troika-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(
      join(root, name),
      content.constructor === Object ? JSON.stringify(content) : content,
    );
  }
  return root;
}
