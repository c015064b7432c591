import type { Configs, Pinned } from "../config/configs.ts";
import { numberOf } from "../config/configs.ts";
import type { Document } from "../config/document.ts";
import { type Refusal, refuse } from "../task/access.ts";
import { unlessEmpty } from "../util/json.ts";
import type { Clock, Storage } from "../util/platform.ts";
import { digest } from "../util/text.ts";
import { mergeDeploy } from "./deploy-merge.ts";
import { metaOf } from "./schema.ts";

export interface Change {
  by: string;
  /** The version that the caller takes to be current. */
  expected?: string;
  /** The paths of the live changes that a deploy replaces. */
  overrode?: string[];
}

export interface VersionEntry {
  version: string;
  by: string;
  at: string;
  /** The version that a rollback brought back. */
  restores?: string;
  /** The paths of the live changes that a deploy replaced. */
  overrode?: string[];
}

type VersionRow = Pick<VersionEntry, "version" | "by"> & {
  at: number;
  restores: string | null;
  overrode: string | null;
};

type OnChange = (made: Pick<VersionEntry, "version" | "by" | "overrode">) => void;

/** Stands in a version's place for the last deployed file, which may never have been live as it is. */
export const DEPLOYED = "deployed";

const suffixOf = (text: string): string => `-${digest(text).slice(0, 8)}`;

export const isVersionOf = (version: string, text: string): boolean =>
  version.endsWith(suffixOf(text));

/** The config that a Worker was deployed with, as it offers that to the Tenant. */
export interface Offer {
  document: Document;
  /** When the Worker's isolate took its first request. */
  servingSince: number;
  /** The address at which it took that request. */
  origin?: string;
}

/** For this long after a deploy, some place may still start a Worker with the code from before. */
const ROLLOUT_MS = 60_000;

/** Every version of the config. The last is the current one. */
export class Versions {
  readonly #storage: Storage;
  readonly #clock: Clock;
  readonly #configs: Pick<Configs, "build">;
  readonly #onChange: OnChange;

  constructor(storage: Storage, clock: Clock, configs: Pick<Configs, "build">, onChange: OnChange) {
    this.#configs = configs;
    this.#onChange = onChange;
    this.#storage = storage;
    this.#clock = clock;
  }

  /**
   * Merges a deploy's document into the config, unless it is the last deploy's, and returns whether it did.
   * Deploys carry no number, so they are ordered thus. A document that was never deployed is new. One
   * that was is from a rollback if its Worker began to serve well after the last deploy, and is
   * otherwise from a Worker that is about to be replaced.
   */
  deploy({ document, servingSince }: Offer): boolean {
    const { exec, transaction } = this.#storage;
    const hash = digest(document.text);
    const [last] = exec<{ hash: string; at: number }>(
      "SELECT * FROM deploys ORDER BY rowid DESC LIMIT 1",
    );
    const isKnown = exec("SELECT 1 FROM deploys WHERE hash = ?", hash).length > 0;
    if (last && isKnown && (last.hash === hash || servingSince < last.at + ROLLOUT_MS))
      return false;
    transaction(() => {
      this.#merge(document);
      exec("INSERT OR REPLACE INTO deploys VALUES (?, ?)", hash, this.#clock.now());
    });
    return true;
  }

  #merge(file: Document): void {
    const { exec } = this.#storage;
    const [lastDeployed, live] = [this.#lastDeployed(), this.find()];
    // Under `wrangler dev`, a PUT can come before any valid file has been deployed.
    const { document, overrode } =
      "text" in live
        ? mergeDeploy({ lastDeployed: lastDeployed ?? { text: "{}" }, live, file }, this.#configs)
        : { document: file, overrode: [] };
    this.put(document, { by: "deploy", overrode: unlessEmpty(overrode) });
    metaOf(this.#storage).set("deployedText", file.text);
    exec("INSERT OR REPLACE INTO sources VALUES (?, ?)", DEPLOYED, file.source ?? null);
  }

  #lastDeployed(): Document | undefined {
    const query =
      "SELECT value AS text, source FROM meta LEFT JOIN sources ON version = ? WHERE key = 'deployedText'";
    const [found] = this.#storage.exec<Document>(query, DEPLOYED);
    return found && { text: found.text, source: found.source ?? undefined };
  }

  current(): Pinned {
    const query = "SELECT version, text FROM configs ORDER BY number DESC LIMIT 1";
    return this.#storage.exec<Pinned>(query)[0] ?? { version: "0", text: "" };
  }

  /**
   * Lists versions, newest first. With `before`, the list has only those older than that version.
   */
  list(limit: number, before?: string): VersionEntry[] {
    const query =
      "SELECT version, by, at, restores, overrode FROM configs WHERE number < ? ORDER BY number DESC LIMIT ?";
    return this.#storage
      .exec<VersionRow>(query, before ? numberOf(before) : Number.MAX_SAFE_INTEGER, limit)
      .map((row) => ({
        ...row,
        at: new Date(row.at).toISOString(),
        restores: row.restores ?? undefined,
        overrode: row.overrode ? JSON.parse(row.overrode) : undefined,
      }));
  }

  /**
   * Finds a version by its name or number. With `back`, it finds the one that many versions
   * earlier.
   */
  find(version = this.current().version, back = 0): (Pinned & Document) | Refusal {
    const deployed = version === DEPLOYED && back === 0 && this.#lastDeployed();
    if (deployed) return { version, ...deployed };
    const query =
      "SELECT version, text, source FROM configs LEFT JOIN sources USING (version) WHERE number = ?";
    const at = (number: number) => this.#storage.exec<Pinned & Document>(query, number)[0];
    const isKnown = [at(numberOf(version))?.version, `${numberOf(version)}`].includes(version);
    const found = isKnown ? at(numberOf(version) - back) : undefined;
    if (found) return { ...found, source: found.source ?? undefined };
    return refuse("not_found", `There is no version ${back > 0 ? "before " : ""}"${version}".`);
  }

  /**
   * Makes a document current. Its YAML is part of a version, comments and all, so that nobody can save
   * over them unawares. A document that changes nothing makes no new version.
   */
  put(
    { text, source }: Document,
    { by, expected, overrode }: Change,
    restores: string | null = null,
  ): Pinned | Refusal {
    const { exec } = this.#storage;
    const current = this.current();
    if (current.version !== (expected ?? current.version)) {
      return refuse("stale", `The config has changed. It is now at version ${current.version}.`);
    }
    const [written] = exec<Document>("SELECT * FROM sources WHERE version = ?", current.version);
    // JSON says nothing about comments, so it leaves them alone, unless it is being restored.
    const keepsSource = (!source && !restores) || linesOf(source) === linesOf(written?.source);
    if (current.text === text && keepsSource) return current;

    const number = numberOf(current.version) + 1;
    const version = `${number}${suffixOf(text)}`;
    const row = [number, version, text, by, this.#clock.now(), restores];
    exec(
      "INSERT INTO configs VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...row,
      overrode ? JSON.stringify(overrode) : null,
    );
    if (source) exec("INSERT INTO sources VALUES (?, ?)", version, source);
    this.#onChange({ version, by, overrode });
    return { version, text };
  }
}

/** A text without the marks that differ from one editor to the next. */
export const linesOf = (source = ""): string => `${source.replace(/\r\n?/g, "\n").trim()}\n`;
