// Esbuild keeps the folder in which it is loaded, which must not be one that a test removes.
import "esbuild";
import { vi } from "vitest";
import { runCommand } from "../../cli/program.ts";

/**
 * Runs the command line in this process, so only one may run at a time. It is for commands that
 * read a project, which would each spend a second on loading wrangler.
 */
export async function troikaInProcess(args, { cwd = ".", env = {} } = {}) {
  const home = process.cwd();
  using out = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  using err = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const textOf = (stream) => stream.mock.calls.map(([text]) => text).join("");
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  process.chdir(cwd);
  try {
    await runCommand(args);
    return { code: process.exitCode ?? 0, out: textOf(out), err: textOf(err) };
  } finally {
    process.exitCode = undefined;
    process.chdir(home);
    vi.unstubAllEnvs();
  }
}
