import { Argument, type Command } from "commander";
import { eraseFully } from "../../src/http/users/erasure.ts";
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

export function addCommand(program: Command): void {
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
  const erased = orFail(
    await eraseFully({
      erase: () => client.request("DELETE", path),
      waitFor: (taskId, wait) => client.request("GET", `tasks/${taskId}`, { query: { wait } }),
    }),
  );
  if (json) printJson(erased);
  else print(`Tasks deleted: ${erased.deleted}.`);
  if (erased.unsettled.length === 0) return;
  const ids = erased.unsettled.join(", ");
  note(
    `These have a write that is unsettled, or is being undone. Settle it, and erase again: ${ids}`,
  );
  process.exitCode = EXIT.failed;
}
