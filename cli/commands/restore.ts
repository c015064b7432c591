import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { LIMITS } from "../../src/util/limits.ts";
import { BackupFolder } from "../backup/folder.ts";
import { restore } from "../backup/restore.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { orFail, print } from "../output.ts";

export function addCommand(program: Command): void {
  withConnection(program.command("restore"))
    .description("fill a deployment that has no tasks from a backup")
    .argument("[folder]")
    .option("--finish", "end the recovery, in which every write needs staff's approval")
    .action(
      async (
        folder: string | undefined,
        options: Connection & { finish?: boolean },
        command: Command,
      ) => {
        if (Boolean(folder) === Boolean(options.finish))
          command.error("error: give either a folder or --finish");
        await (folder ? restoreFrom(folder, options) : finish(options));
      },
    );
}

async function restoreFrom(folder: string, options: Connection): Promise<void> {
  // Every Worker must have heard of the restore before any serves a customer.
  const { at, tasks } = await restore(connect(options), new BackupFolder(folder), () =>
    sleep(LIMITS.configCacheMs),
  );
  print(`${tasks} tasks were restored from the backup of ${at}.
Later writes, erasures, blocks and revokes are unknown to it, so make those erasures, blocks and revokes again.
The deployment is now in recovery: every write and undo needs staff's approval, and no schedule, follow-up or retention runs.
When you have caught up, run troika restore --finish.`);
}

async function finish(options: Connection): Promise<void> {
  const { wasInRecovery } = orFail(
    await connect(options).request<{ wasInRecovery: boolean }>("POST", "restore/finish"),
  );
  print(
    wasInRecovery
      ? "The recovery has ended. Asks that are open stay open."
      : "The deployment is not in recovery.",
  );
}
