import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { LIMITS } from "../../src/util/limits.ts";
import { backUp } from "../backup/backup.ts";
import { BackupFolder } from "../backup/folder.ts";
import { restore } from "../backup/restore.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { orFail, print } from "../output.ts";

export function backupCommand(program: Command): void {
  withConnection(program.command("backup"))
    .description("copy all that a deployment stores into a folder, or bring such a copy up to date")
    .argument("<folder>")
    .action(async (folder: string, options: Connection) => {
      const { at, tasks } = await backUp(connect(options), new BackupFolder(folder));
      print(
        `${folder} is a backup as of ${at}. Tasks: ${tasks.copied} copied, ${tasks.unchanged} unchanged, ${tasks.removed} removed.`,
      );
    });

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
