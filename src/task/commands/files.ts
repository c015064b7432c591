import type { FileRecord, Upload } from "../../conversation/file.ts";
import type { Ref } from "../../run/values.ts";
import type { Json } from "../../util/json.ts";
import { unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { type Refusal, refuse } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import { fileName } from "../journal/names.ts";

/** Why the task has no room for these files, if it has none. */
export function refuseFiles({ state }: Journal, uploads: Upload[] = []): Refusal | undefined {
  const sizes = {
    ...state.files,
    ...Object.fromEntries(uploads.map(({ id, bytes }) => [id, bytes])),
  };
  const total = Object.values(sizes).reduce((sum, bytes) => sum + bytes, 0);
  if (total <= LIMITS.taskFileBytes) return undefined;
  return refuse("too_large", `A task may have ${LIMITS.taskFileBytes / 2 ** 20} MiB of files.`);
}

/** Adds the files to the next commit, and returns the records by which a message refers to them. */
export function keepFiles(journal: Journal, uploads: Upload[] = []): FileRecord[] | undefined {
  const records = uploads.map(({ data, text, ...file }) => {
    if (!(file.id in journal.state.files)) {
      journal.alsoWrite(() => journal.store.texts.add(fileName(file.id), data));
    }
    return { ...file, text: text === undefined ? undefined : journal.values.keep(text) };
  });
  return unlessEmpty(records);
}

export const keepContext = (
  { values }: Journal,
  { context }: { context?: Json },
): Ref | undefined =>
  context === undefined || context === null ? undefined : values.keep(context);
