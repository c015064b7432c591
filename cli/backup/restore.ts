import pLimit from "p-limit";
import { fail, orFail, showProgress } from "../output.ts";
import { OBJECTS_AT_ONCE, type Requests } from "./backup.ts";
import { type BackupFolder, chunksIn } from "./folder.ts";

/** Loads a backup, and returns its time. `beforeServing` is awaited just before the deployment takes requests again. */
export async function restore(
  client: Requests,
  folder: BackupFolder,
  beforeServing: () => Promise<unknown>,
): Promise<{ at: string; tasks: number }> {
  const { deployment, at, objects } =
    folder.readManifest() ?? fail(`There is no backup in ${folder.path}.`);
  if (!at) fail(`The backup in ${folder.path} was interrupted before it was whole.`);
  const saved = { services: folder.list("services"), tasks: folder.list("tasks") };
  for (const kind of ["services", "tasks"] as const) {
    const missing = (objects?.[kind] ?? 0) - saved[kind].size;
    if (missing > 0) fail(`${folder.path} lacks ${missing} of its files under ${kind}.`);
  }
  async function load(kind: string, name: string, file: string): Promise<void> {
    for await (const body of chunksIn(file))
      orFail(await client.request("PUT", "restore/chunk", { query: { kind, name }, body }));
  }

  // A deployment serves nobody from the start of a restore to its end, so a damaged file must be found first.
  const limit = pLimit(OBJECTS_AT_ONCE);
  const files = [
    folder.tenantFile,
    ...[...saved.services.values(), ...saved.tasks.values()].map(({ file }) => file),
  ];
  await limit
    .map(files, async (file, index) => {
      for await (const _chunk of chunksIn(file))
        showProgress(`${index} of ${files.length} files have been checked.`);
    })
    .finally(limit.clearQueue);

  orFail(await client.request("POST", "restore", { body: { deployment, at } }));
  const waited = beforeServing();
  await load("tenant", "", folder.tenantFile);
  for (const [kind, all] of Object.entries(saved)) {
    await limit
      .map([...all.values()], async ({ name, file }, index) => {
        await load(kind, name, file);
        showProgress(`${index + 1} of ${all.size} ${kind} have been restored.`);
      })
      .finally(limit.clearQueue);
  }
  await waited;
  orFail(await client.request("POST", "restore/complete"));
  return { at, tasks: saved.tasks.size };
}
