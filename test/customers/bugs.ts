/** Each bug replaces some text in a file of `src`, and names the promise that is to catch it. */
export const BUGS: Record<string, [file: string, right: string, wrong: string, promise: string]> = {
  "a release forgets the messages that staff did not answer": [
    "features/takeover/commands.ts",
    "queueAgain(journal, held);",
    "",
    "answers",
  ],
  "a yes that was meant for staff approves a call": [
    "task/commands/answer.ts",
    "< journal.state.toldSeq",
    "< 0",
    "approvals",
  ],
  "a write is made again unasked once the user has spoken": [
    "features/repeats/check.ts",
    "if (isNewlyWanted) {",
    "if (isNewlyWanted) return undefined;\n  if (isNewlyWanted) {",
    "repeats",
  ],
  "a cap is looked at, and nothing is taken": [
    "features/caps/run.ts",
    "const isTaking = holder &&",
    "const isTaking = false &&",
    "caps",
  ],
  "a user approves what a visitor asked for": [
    "features/claim/claim.ts",
    "if (!journal.state.current?.user) return;",
    "return;",
    "approvals",
  ],
  "a Stop withdraws what staff have before them": [
    "task/commands/steer.ts",
    "if (needsStaff) stopAnswering",
    "if (false) stopAnswering",
    "asks",
  ],
  "a message that is delivered again is kept again": [
    "features/channels/take.ts",
    "noteTaken(journal, caller, idempotency);",
    "",
    "channels",
  ],
  "anybody on staff counts as a member of a team": [
    "features/teams/team.ts",
    'role === "admin" ||',
    'role !== "user" ||',
    "teams",
  ],
  "a conversation is counted again when it changes": [
    "features/outcomes/counts.ts",
    "before?.outcome",
    "false",
    "counts",
  ],
  "a backtest skips the rule on who approves": [
    "features/backtest/walk.ts",
    '!== "pass"',
    '=== "never"',
    "backtests",
  ],
  "a backup forgets a table": ["features/caps/index.ts", '"secret", ', "", "backups"],
  "an erasure leaves the user's memory": [
    "features/user-memory/index.ts",
    "of [false, true]",
    "of [true]",
    "data",
  ],
  "a customer is shown staff's notes": [
    "task/views/messages.ts",
    "!note || isStaff(caller)",
    "true",
    "boundaries",
  ],
};
