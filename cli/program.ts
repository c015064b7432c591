import { Command, CommanderError } from "commander";
import { InvalidFile } from "./files.ts";
import { EXIT, Failure, fail, note, printJson } from "./output.ts";
import { MANIFEST } from "./package.ts";

const COMMANDS: Record<string, () => Promise<{ addCommand(program: Command): void }>> = {
  init: () => import("./commands/init.ts"),
  check: () => import("./commands/check.ts"),
  chat: () => import("./commands/chat.ts"),
  token: () => import("./commands/token.ts"),
  tasks: () => import("./commands/tasks.ts"),
  trace: () => import("./commands/trace.ts"),
  eval: () => import("./commands/eval.ts"),
  backtest: () => import("./commands/backtest.ts"),
  deploy: () => import("./commands/deploy.ts"),
  config: () => import("./commands/config.ts"),
  doctor: () => import("./commands/doctor.ts"),
  knowledge: () => import("./commands/knowledge.ts"),
  user: () => import("./commands/user.ts"),
  backup: () => import("./commands/backup.ts"),
  restore: () => import("./commands/restore.ts"),
  import: () => import("./commands/import.ts"),
};

/** A command loads only its own code. The help, and the hint for a misspelt command, need them all. */
export async function programFor(command?: string): Promise<Command> {
  const program = new Command("troika")
    .description("Makes, checks, deploys and talks to Troika agents.")
    .version(MANIFEST.version)
    .addHelpText("after", "\nExit codes: 0 success, 1 failure, 2 wrong use of the command line.")
    .exitOverride();
  const all = Object.entries(COMMANDS);
  const named = all.filter(([name]) => name === command);
  for (const [, load] of named.length > 0 ? named : all) (await load()).addCommand(program);
  return program;
}

/** Runs a command line. A failure is printed, and sets the exit code. */
export async function runCommand(args: string[]): Promise<void> {
  const program = await programFor(args[0]);
  try {
    const leastNode = MANIFEST.engines.node.replace(">=", "");
    if (process.versions.node.localeCompare(leastNode, "en", { numeric: true }) < 0)
      fail(`Troika needs Node ${leastNode} or later. This is ${process.versions.node}.`);
    await program.parseAsync(args, { from: "user" });
  } catch (thrown) {
    if (thrown instanceof CommanderError) {
      process.exitCode = thrown.exitCode === 0 ? 0 : EXIT.misused;
    } else if (thrown instanceof Failure) {
      const wantsJson = program.commands.some((command) => command.opts().json);
      if (thrown instanceof InvalidFile && wantsJson) printJson({ issues: thrown.issues });
      else note(thrown.message);
      process.exitCode = EXIT.failed;
    } else {
      throw thrown;
    }
  }
}
