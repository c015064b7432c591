import { Argument, type Command } from "commander";
import type { Deleted } from "../../src/http/users/tasks.ts";
import { type Client, type Connection, connect, withConnection } from "../client.ts";
import { EXIT, fail, note, orFail, print, printJson, write } from "../output.ts";

interface Options extends Connection {
  yes?: boolean;
  json?: boolean;
}

type Action = (client: Client, path: string, options: Options) => Promise<void>;

const posting =
  (verb: string, outcome: string): Action =>
  async (client, path) => {
    orFail(await client.request("POST", `${path}/${verb}`));
    note(outcome);
  };

const ACTIONS: Record<string, Action> = {
  show,
  block: posting("block", "Blocked."),
  unblock: posting("unblock", "Unblocked."),
  revoke: posting("revoke", "Their tokens are revoked."),
  export: exportAll,
  erase,
};

export function userCommand(program: Command): void {
  withConnection(program.command("user"))
    .description("show, block, revoke, export or erase one user")
    .argument("<id>", "the user's id")
    .addArgument(
      new Argument("[action]", "what to do").choices(Object.keys(ACTIONS)).default("show"),
    )
    .option("--yes", "confirm an erasure, which cannot be undone")
    .option("--json", "print the answer as JSON")
    .action((id: string, action: string, options: Options) =>
      ACTIONS[action]?.(connect(options), `users/${encodeURIComponent(id)}`, options),
    );
}

async function show(client: Client, path: string, { json }: Options): Promise<void> {
  const user = orFail(
    await client.request<{ blocked: boolean; today: Record<string, number> }>("GET", path),
  );
  if (json) return printJson(user);
  const { modelCalls, tokens, costUsd = 0 } = user.today;
  print(
    `${user.blocked ? "Blocked" : "Not blocked"}. Today: ${modelCalls} model calls, ${tokens} tokens, $${costUsd.toFixed(4)}.`,
  );
}

async function exportAll(client: Client, path: string): Promise<void> {
  let tail = "";
  for await (const text of client.download(`${path}/export`)) {
    write(text);
    tail = (tail + text).slice(-100);
  }
  if (!tail.endsWith('{"record":"end"}\n')) fail("The export was cut off. Try again.");
}

async function erase(client: Client, path: string, { yes, json }: Options): Promise<void> {
  if (!yes) fail("This deletes their conversations and memory for good. Add --yes.");
  let last: Deleted;
  let deleted = 0;
  do {
    last = orFail(await client.request<Deleted>("DELETE", path));
    deleted += last.deleted;
  } while (last.more && last.unsettled.length === 0);
  if (json) printJson({ ...last, deleted });
  else print(`Tasks deleted: ${deleted}.`);
  if (last.unsettled.length === 0) return;
  note(`These have an unsettled write. Settle it, and erase again: ${last.unsettled.join(", ")}`);
  process.exitCode = EXIT.failed;
}
