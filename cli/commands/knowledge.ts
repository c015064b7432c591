import type { Command } from "commander";
import type { Hit } from "../../src/features/knowledge/document.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { noticesOf, pathOfBase, type SyncOptions, sync } from "../knowledge/sync.ts";
import { positiveInteger } from "../options.ts";
import { brief, EXIT, note, orFail, print, printJson } from "../output.ts";

type Options = Connection & { json?: boolean };

export function addCommand(program: Command): void {
  const knowledge = program
    .command("knowledge")
    .description("fill a knowledge base, or try a search");
  withConnection(knowledge.command("sync"))
    .description("send the files of a folder or the pages of a sitemap, if they have changed")
    .argument("<name>", "a knowledge base of the config")
    .argument("<source>", "a folder, or the URL of a sitemap")
    .option("--prune", "remove the documents that have no file")
    .option("--force", "override conflicts with what was edited or removed in the console")
    .option("--base-url <url>", "where the files are published, for those that name no url")
    .option("--json", "print the counts and the notices as JSON")
    .action(syncSource);
  withConnection(knowledge.command("search"))
    .description("show the passages that an agent would get")
    .argument("<name>", "a knowledge base of the config")
    .argument("<query...>", "the words to look for")
    .option("--limit <count>", "how many, up to 50", positiveInteger, 5)
    .option("--json", "print the results as JSON")
    .action(search);
}

async function syncSource(
  name: string,
  source: string,
  options: Options & SyncOptions,
): Promise<void> {
  const onProgress = (done: number, all: number): void => note(`${done} of ${all} files`);
  const synced = await sync(connect(options), name, source, { ...options, onProgress });
  const { sent, unchanged, removed, withoutFile, problems, conflicts, skipped } = synced;
  if (problems.length + conflicts.length > 0) process.exitCode = EXIT.failed;
  if (options.json) return printJson(synced);
  for (const line of noticesOf(synced)) note(line);
  for (const id of synced.removedIds) note(`${id}: removed`);
  const unread = problems.length + skipped.length;
  print(`${sent} sent, ${unchanged} unchanged, ${removed} removed, ${unread} not read.`);
  if (conflicts.length > 0)
    note(`Conflicts: ${conflicts.length}. Copy each edit into its source, then add --force.`);
  if (withoutFile > 0) note(`Documents with no file: ${withoutFile}. Add --prune to remove them.`);
}

async function search(
  name: string,
  words: string[],
  options: Options & { limit: number },
): Promise<void> {
  const body = { query: words.join(" "), limit: options.limit };
  const found = orFail(
    await connect(options).request<{ results: Hit[] }>("POST", `${pathOfBase(name)}/search`, {
      body,
    }),
  );
  if (options.json) return printJson(found);
  if (found.results.length === 0) note("Nothing matches.");
  for (const [index, { document, title, text }] of found.results.entries()) {
    print(`${index + 1}. ${brief(title)} (${brief(document)})\n   ${brief(text, 300)}`);
  }
}
