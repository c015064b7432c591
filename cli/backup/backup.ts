import { rmSync } from "node:fs";
import pLimit from "p-limit";
import type { Stored } from "../../src/tenant/directory.ts";
import type { BackupId } from "../../src/tenant/restore.ts";
import type { Chunk, DumpPage } from "../../src/util/dump.ts";
import type { Client } from "../client.ts";
import { fail, orFail, showProgress } from "../output.ts";
import { type BackupFolder, type Kind, LAYOUT_VERSION } from "./folder.ts";

export const OBJECTS_AT_ONCE = 8;
const TRIES = 3;

export type Requests = Pick<Client, "request">;
export type Counts = { copied: number; unchanged: number; removed: number };

/** The Tenant comes first and the services last, so that a task is no older than its row, and a cap no older than a task. */
export async function backUp(
  client: Requests,
  folder: BackupFolder,
): Promise<{ at: string; tasks: Counts }> {
  const earlier = folder.readManifest();
  const { deployment, at } = orFail(await client.request<BackupId>("POST", "backups"));
  if (earlier && earlier.deployment !== deployment)
    fail(`${folder.path} holds a backup of another deployment. Use an empty folder.`);
  // Until this run ends, the folder is a backup of the earlier time, with some objects that are newer.
  folder.writeManifest({ version: LAYOUT_VERSION, deployment, at: earlier?.at });

  folder.clearStaging();
  const tenant = await folder.stage(new Copy(client, "tenant", ""));
  const tasks = await copyAll("tasks", client, folder);
  const services = await copyAll("services", client, folder);
  folder.keep(tenant, folder.tenantFile);
  const objects = {
    tasks: tasks.copied + tasks.unchanged,
    services: services.copied + services.unchanged,
  };
  folder.writeManifest({ version: LAYOUT_VERSION, deployment, at, objects });
  folder.clearStaging();
  return { at, tasks };
}

async function copyAll(kind: Kind, client: Requests, folder: BackupFolder): Promise<Counts> {
  const leftOver = folder.list(kind);
  const counts = { copied: 0, unchanged: 0, removed: 0 };
  const limit = pLimit(OBJECTS_AT_ONCE);

  async function update(object: Stored): Promise<void> {
    const saved = leftOver.get(object.name);
    if (object.stamp && saved?.stamp === object.stamp) counts.unchanged++;
    else {
      const staged = await stageWhole(kind, object.name, client, folder);
      if (!staged) return;
      folder.keep(staged, folder.fileFor(kind, object), saved?.file);
      counts.copied++;
    }
    leftOver.delete(object.name);
    showProgress(`${counts.copied + counts.unchanged} ${kind} are in the backup.`);
  }

  for (let after: string | undefined = ""; after !== undefined; ) {
    const { objects }: { objects: Stored[] } = orFail(
      await client.request("GET", "backups/objects", { query: { kind, after } }),
    );
    await limit.map(objects, update).finally(limit.clearQueue);
    after = objects.at(-1)?.name;
  }
  for (const { file } of leftOver.values()) rmSync(file);
  return { ...counts, removed: leftOver.size };
}

/** Returns nothing for an object that is gone or empty. A knowledge base is copied again if it changed meanwhile. */
async function stageWhole(
  kind: Kind,
  name: string,
  client: Requests,
  folder: BackupFolder,
): Promise<string | undefined> {
  for (let tries = 0; tries < TRIES; tries++) {
    const copy = new Copy(client, kind, name);
    const staged = await folder.stage(copy);
    if (copy.isGone) return undefined;
    if (!copy.hasChanged) return staged;
  }
  return fail(
    `"${name}" changed each time that it was copied. Run the backup again once it is less busy, as after a sync.`,
  );
}

/** The chunks of one object, as they are fetched. */
class Copy implements AsyncIterable<Chunk> {
  isGone = false;
  hasChanged = false;
  readonly #client: Requests;
  readonly #object: { kind: string; name: string };

  constructor(client: Requests, kind: Kind | "tenant", name: string) {
    this.#client = client;
    this.#object = { kind, name };
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Chunk> {
    let last: DumpPage | undefined;
    do {
      const query = { ...this.#object, cursor: last?.cursor };
      const page: DumpPage | { chunk: null } = orFail(
        await this.#client.request("GET", "backups/chunk", { query }),
      );
      this.isGone = !page.chunk || page.chunk.schema?.length === 0;
      if (!page.chunk || this.isGone) return;
      this.hasChanged ||= page.changes !== (last ?? page).changes;
      last = page;
      yield page.chunk;
    } while (last.cursor);
  }
}
