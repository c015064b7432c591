import type { Command } from "commander";
import { backUp } from "../backup/backup.ts";
import { BackupFolder } from "../backup/folder.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { print } from "../output.ts";

export function addCommand(program: Command): void {
  withConnection(program.command("backup"))
    .description("copy all that a deployment stores into a folder, or bring such a copy up to date")
    .argument("<folder>")
    .action(async (folder: string, options: Connection) => {
      const { at, tasks } = await backUp(connect(options), new BackupFolder(folder));
      print(
        `${folder} is a backup as of ${at}. Tasks: ${tasks.copied} copied, ${tasks.unchanged} unchanged, ${tasks.removed} removed.`,
      );
    });
}
