import type { Env, Fetch } from "../harness/view.ts";
import type { Clock } from "../run/kind.ts";
import type { Configs } from "./config/configs.ts";
import type { Document } from "./tenant/versions.ts";
import type { Report } from "./views/report.ts";
import type { Tally } from "./views/tally.ts";

export type SqlValue = string | number | ArrayBuffer | null;

/** An object's own SQLite database, and its one alarm. */
export interface Storage {
  exec<Row = Record<string, SqlValue>>(query: string, ...values: SqlValue[]): Row[];
  transaction(action: () => void): void;
  /** Commits and rolls back with the transaction that it is in. */
  setAlarm(at: number | undefined): void;
  /** Resolves once everything written so far is durable. */
  sync(): Promise<void>;
  /** Frees everything, tables and alarm included. */
  wipe(): Promise<void>;
}

export interface GatePort {
  /** Waits a short while for a lease. Asking again keeps one's place, or renews a lease. */
  acquire(ticket: string, holdMs: number): Promise<boolean>;
  release(ticket: string): Promise<void>;
}

export interface TenantPort {
  report(report: Report): Promise<void>;
  count(tally: Tally): Promise<void>;
  forget(taskId: string): Promise<void>;
}

/** All that a task has of the world. */
export interface Host {
  storage: Storage;
  clock: Clock;
  random(): number;
  fetch: Fetch;
  env: Env;
  log(line: Record<string, unknown>): void;
  /** How many events one alarm may record, if not the default. */
  sliceEvents?: number;
  configs: Configs;
  tenant(): TenantPort;
  gate(name: string): GatePort;
}

/** All that the Tenant has of the world. */
export interface TenantHost extends Pick<Host, "storage" | "clock"> {
  configs: Pick<Configs, "compile">;
  /** The config in this deploy. */
  deployed: Document;
  task(id: string): { nudge(): Promise<void>; expire(before: number): Promise<void> };
}
