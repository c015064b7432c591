import type { Configs } from "../config/configs.ts";
import type { Env, Fetch } from "../harness/run-context.ts";
import type { Clock, Storage } from "../util/platform.ts";
import type { Report } from "./views/report.ts";
import type { Socket } from "./views/sockets.ts";
import type { Tally } from "./views/tally.ts";

export interface GatePort {
  /**
   * Waits a short while for a lease, and returns whether it was granted. Asking again keeps the
   * ticket's place in line, or renews its lease.
   */
  acquire(ticket: string, holdMs: number): Promise<boolean>;
  /** A lease that no call was made under gives its `perMinute` token back too. */
  release(ticket: string, isUnused?: boolean): Promise<void>;
}

export interface TenantPort {
  report(report: Report): Promise<void>;
  count(tally: Tally): Promise<void>;
  forget(taskId: string): Promise<void>;
}

/** A task reaches the outside world only through its host, so tests can supply one in memory. */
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
  sockets(): Socket[];
  tenant(): TenantPort;
  gate(name: string): GatePort;
}
