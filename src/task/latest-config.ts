import { isNewer } from "../config/configs.ts";
import type { Config } from "../config/schema.ts";
import type { Host } from "./host.ts";
import type { JournalReader } from "./journal/reader.ts";

/** The deployment's config, or this pinned version if the task's object has yet to hear of it, or cannot ask. */
export async function latestConfig(
  version: string,
  journal: JournalReader,
  host: Host,
): Promise<Config> {
  const current = await host.current().catch(() => undefined);
  return current && !isNewer({ version, text: "" }, current.pinned)
    ? current.config
    : journal.configAt(version);
}
