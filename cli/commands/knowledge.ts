import type { Command } from "commander";
import type { Hit } from "../../src/features/knowledge/document.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { pathOfBase, type SyncOptions, sync } from "../knowledge/sync.ts";
import { positiveInteger } from "../options.ts";
import { brief, EXIT, note, orFail, print, printJson } from "../output.ts";

type Options = Connection & { json?: boolean };

export function knowledgeCommand(program: Command): void {
  const knowledge = program
    .command("knowledge")
    .description("fill a knowledge base, or try a search");
  withConnection(knowledge.command("sync"))
    .description("send a folder's Markdown, HTML, text and PDF files, if they have changed")
    .argument("<name>", "a knowledge base of the config")
    .argument("<folder>", "where the files are")
    .option("--prune", "remove the documents that have no file")
    .option("--base-url <url>", "where the files are published, for those that name no url")
    .option("--json", "print the counts as JSON")
    .action(syncFolder);
  withConnection(knowledge.command("search"))
    .description("show the passages that an agent would get")
    .argument("<name>", "a knowledge base of the config")
    .argument("<query...>", "the words to look for")
    .option("--limit <count>", "how many, up to 50", positiveInteger, 5)
    .option("--json", "print the results as JSON")
    .action(search);
}

async function syncFolder(
  name: string,
  folder: string,
  options: Options & SyncOptions,
): Promise<void> {
  const onProgress = (done: number, all: number): void => note(`${done} of ${all} files`);
  const synced = await sync(connect(options), name, folder, { ...options, onProgress });
  const { sent, unchanged, removed, withoutFile, problems } = synced;
  if (problems.length > 0) process.exitCode = EXIT.failed;
  if (options.json) return printJson(synced);
  for (const { file, message } of problems) note(`${file}: ${message}`);
  print(`${sent} sent, ${unchanged} unchanged, ${removed} removed, ${problems.length} not read.`);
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
