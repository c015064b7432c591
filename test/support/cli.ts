import { execFile } from "node:child_process";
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
