import type { Clock } from "../../run/kind.ts";
import type { Storage } from "../host.ts";
import { LISTING_TABLES, Listing } from "./listing.ts";
import { VERSION_TABLES, Versions } from "./versions.ts";

/** The version of the Tenant's tables. A change needs a migration. */
const FORMAT = 1;

const TABLES = [
  "TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID",
  ...VERSION_TABLES,
  ...LISTING_TABLES,
];

/** What is known across a deployment's tasks. No running turn depends on it. */
export interface Tenant {
  versions: Versions;
  listing: Listing;
}

export function openTenant(storage: Storage, clock: Clock, deployed: string): Tenant {
  if (!storage.exec("SELECT 1 FROM sqlite_master WHERE name = 'meta'")[0]) {
    storage.transaction(() => {
      for (const table of TABLES) storage.exec(`CREATE ${table}`);
      storage.exec("INSERT INTO meta VALUES ('format', ?)", FORMAT);
    });
  }
  const format = storage.exec("SELECT value FROM meta WHERE key = 'format'")[0]?.value;
  if (format !== FORMAT) throw new Error(`The Tenant is in format ${format}, not ${FORMAT}.`);
  return { versions: new Versions(storage, clock, deployed), listing: new Listing(storage) };
}
