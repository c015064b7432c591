// The files of a backup. `docs/backups.md` describes them, and every later release must read them.

import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import type { Stored } from "../../src/tenant/directory.ts";
import type { Chunk } from "../../src/util/dump.ts";
import { parseJson } from "../../src/util/json.ts";
import { fail } from "../output.ts";

export const LAYOUT_VERSION = 1;

const manifestSchema = z.object({
  version: z.int(),
  deployment: z.string(),
  /** It is absent until a first backup has run to its end. */
  at: z.iso.datetime().optional(),
  objects: z.object({ tasks: z.int(), services: z.int() }).optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

export type Kind = "tasks" | "services";
export type Saved = Stored & { file: string };

const ENDING = ".jsonl.gz";
const UNSTAMPED = "latest";

export class BackupFolder {
  readonly path: string;
  readonly tenantFile: string;
  readonly #manifestFile: string;

  constructor(path: string) {
    this.path = path;
    this.tenantFile = join(path, `tenant${ENDING}`);
    this.#manifestFile = join(path, "backup.json");
  }

  /** It is absent if the folder is new or empty. A folder that holds anything else is refused. */
  readManifest(): Manifest | undefined {
    if (!existsSync(this.#manifestFile)) {
      const hasFiles =
        existsSync(this.path) && readdirSync(this.path).some((name) => !name.startsWith("."));
      return hasFiles ? fail(`${this.path} has files, and is not a backup.`) : undefined;
    }
    const parsed = parseJson(readFileSync(this.#manifestFile, "utf8"));
    const manifest =
      (parsed.ok && manifestSchema.safeParse(parsed.value).data) ||
      fail(`${this.#manifestFile} is damaged.`);
    if (manifest.version > LAYOUT_VERSION)
      fail(`${this.path} is a backup of version ${manifest.version}, which needs a later Troika.`);
    return manifest;
  }

  writeManifest(manifest: Manifest): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    const temporary = join(this.path, ".backup.json");
    writeFileSync(temporary, `${JSON.stringify(manifest, null, 2)}\n`);
    renameSync(temporary, this.#manifestFile);
  }

  /** A file's name has its object's stamp, so the names alone say what must be copied again. */
  fileFor(kind: Kind, { name, stamp = UNSTAMPED }: Stored): string {
    // Some file systems take two names that differ only in case for one.
    const safe = name.replace(/[^a-z\d_-]/gu, (letter) =>
      Buffer.from(letter).toString("hex").replace(/../g, "%$&"),
    );
    return join(
      this.path,
      kind,
      kind === "tasks" ? safe.slice(0, 2) : "",
      `${safe}.${stamp}${ENDING}`,
    );
  }

  /** The objects of a kind, by name. */
  list(kind: Kind): Map<string, Saved> {
    const folder = join(this.path, kind);
    const files = existsSync(folder)
      ? readdirSync(folder, { recursive: true, encoding: "utf8" })
      : [];
    const saved = new Map<string, Saved>();
    for (const file of files) {
      const [, safe, stamp] = /(?:^|[\\/])([\w%-]+)\.([\w-]+)\.jsonl\.gz$/.exec(file) ?? [];
      if (safe)
        saved.set(decodeURIComponent(safe), {
          name: decodeURIComponent(safe),
          stamp: stamp === UNSTAMPED ? undefined : stamp,
          file: join(folder, file),
        });
    }
    return saved;
  }

  /** Writes chunks to a file that is not yet part of the backup, and returns its path. */
  async stage(chunks: AsyncIterable<Chunk>): Promise<string> {
    const file = join(this.#staging, crypto.randomUUID());
    mkdirSync(this.#staging, { recursive: true });
    async function* lines(): AsyncGenerator<string> {
      for await (const chunk of chunks) yield `${JSON.stringify(chunk)}\n`;
    }
    await pipeline(lines(), createGzip(), createWriteStream(file, { mode: 0o600 }));
    return file;
  }

  /** Puts a staged file in the place of an earlier one. Each step is a rename, so an interruption leaves one whole copy. */
  keep(staged: string, file: string, earlier = file): void {
    mkdirSync(dirname(file), { recursive: true });
    renameSync(staged, earlier);
    renameSync(earlier, file);
  }

  clearStaging(): void {
    rmSync(this.#staging, { recursive: true, force: true });
  }

  get #staging(): string {
    return join(this.path, ".staging");
  }
}

export async function* chunksIn(file: string): AsyncGenerator<Chunk> {
  const unzipped = createGunzip();
  let isWhole = false;
  try {
    pipeline(createReadStream(file), unzipped).catch(() => {});
    for await (const line of createInterface({ input: unzipped, crlfDelay: Infinity })) {
      const chunk: Chunk = JSON.parse(line);
      isWhole = chunk.isLast;
      yield chunk;
    }
  } catch {
    isWhole = false;
  }
  if (!isWhole) fail(`${file} is missing or damaged.`);
}
