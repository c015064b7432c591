#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { EXIT, Failure, note } from "./output.ts";
import { tasksCommand } from "./tasks.ts";
import { tokenCommand } from "./token.ts";
import { traceCommand } from "./trace.ts";

const program = new Command("troika")
  .description("Makes, checks, deploys and talks to Troika agents.")
  .addHelpText("after", "\nExit codes: 0 success, 1 failure, 2 wrong use of the command line.")
  .exitOverride();

tokenCommand(program);
tasksCommand(program);
traceCommand(program);

// A reader such as `head` may leave early.
process.stdout.on("error", (thrown: NodeJS.ErrnoException) => {
  if (thrown.code !== "EPIPE") throw thrown;
  process.exit();
});

try {
  await program.parseAsync();
} catch (thrown) {
  if (thrown instanceof CommanderError) {
    process.exitCode = thrown.exitCode === 0 ? 0 : EXIT.misused;
  } else if (thrown instanceof Failure) {
    note(thrown.message);
    process.exitCode = EXIT.failed;
  } else {
    throw thrown;
  }
}
