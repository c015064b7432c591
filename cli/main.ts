#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { backtestCommand } from "./commands/backtest.ts";
import { backupCommand } from "./commands/backup.ts";
import { chatCommand } from "./commands/chat.ts";
import { checkCommand } from "./commands/check.ts";
import { configCommand } from "./commands/config.ts";
import { deployCommand } from "./commands/deploy.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { evalCommand } from "./commands/eval.ts";
import { importCommand } from "./commands/import.ts";
import { initCommand } from "./commands/init.ts";
import { knowledgeCommand } from "./commands/knowledge.ts";
import { tasksCommand } from "./commands/tasks.ts";
import { tokenCommand } from "./commands/token.ts";
import { traceCommand } from "./commands/trace.ts";
import { userCommand } from "./commands/user.ts";
import { InvalidFile } from "./files.ts";
import { EXIT, Failure, fail, note, printJson } from "./output.ts";
import { MANIFEST } from "./package.ts";

const COMMANDS = [
  initCommand,
  checkCommand,
  chatCommand,
  tokenCommand,
  tasksCommand,
  traceCommand,
  evalCommand,
  backtestCommand,
  deployCommand,
  configCommand,
  doctorCommand,
  knowledgeCommand,
  userCommand,
  backupCommand,
  importCommand,
];

const program = new Command("troika")
  .description("Makes, checks, deploys and talks to Troika agents.")
  .version(MANIFEST.version)
  .addHelpText("after", "\nExit codes: 0 success, 1 failure, 2 wrong use of the command line.")
  .exitOverride();
for (const add of COMMANDS) add(program);

// A reader such as `head` may leave early.
process.stdout.on("error", (thrown: NodeJS.ErrnoException) => {
  if (thrown.code !== "EPIPE") throw thrown;
  process.exit();
});

try {
  const leastNode = MANIFEST.engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(leastNode, "en", { numeric: true }) < 0)
    fail(`Troika needs Node ${leastNode} or later. This is ${process.versions.node}.`);
  await program.parseAsync();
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
