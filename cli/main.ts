#!/usr/bin/env node
import { runCommand } from "./program.ts";

// A reader such as `head` may leave early.
process.stdout.on("error", (thrown: NodeJS.ErrnoException) => {
  if (thrown.code !== "EPIPE") throw thrown;
  process.exit();
});

await runCommand(process.argv.slice(2));
