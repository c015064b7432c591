import type { Configs, Pinned } from "../config/configs.ts";
import type { Config } from "../config/schema.ts";
import type { Env, FeatureServices, Fetch } from "../harness/run-context.ts";
import type { Allowance, Claim } from "../run/daily.ts";
import type { Clock, Storage } from "../util/platform.ts";
import type { Remote } from "../util/remote.ts";
import { standIn } from "../util/remote.ts";
import type { AuditEntry } from "./outbox/audit.ts";
import type { Report } from "./views/report.ts";
import type { Socket } from "./views/sockets.ts";
import type { Tally } from "./views/tally.ts";

export interface GatePort {
  /**
   * Returns whether a lease is granted. If not, the ticket joins the queue, and its task is woken when
   * its turn comes. Asking again keeps the ticket's place, or renews its lease.
   */
  acquire(ticket: string, holdMs: number, user: string): Promise<boolean>;
  /** A lease that no call was made under gives its `perMinute` token back too. */
  release(ticket: string, isUnused?: boolean): Promise<void>;
}

/** What a turn that starts without a request, such as a follow-up, must ask the Tenant first. */
export interface Terms {
  config: Pinned;
  isBlocked: boolean;
  /** When the tokens of the user, or of whoever sent their input, were last revoked. It is 0 for never. */
  revokedAt: number;
}

export interface TenantPort {
  report(report: Report): Promise<void>;
  count(tally: Tally): Promise<void>;

  addToAudit(entries: AuditEntry[]): Promise<void>;
  termsFor(user: string, sender?: string): Promise<Terms>;
  forget(taskId: string): Promise<void>;
  callPart(feature: string, method: string, args: unknown[]): Promise<unknown>;
}

/** Reaches the part of the Tenant that a feature keeps. */
export const tenantPartOf = <Part>(
  tenant: Pick<TenantPort, "callPart">,
  feature: string,
): Remote<Part> => standIn((method, args) => tenant.callPart(feature, method, args));

/** What a task asks of each kind of service: a further object that holds what outlives a task. */
export interface ServicePorts extends FeatureServices {
  directory: {
    note(name: string, stamp: string): Promise<void>;
    drop(name: string): Promise<void>;
  };
  budget: {
    take(claim: Claim): Promise<Allowance>;
    settle(claim: Omit<Claim, "next">): Promise<void>;
  };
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
  /** How many events a snapshot may lag behind, if not the default. */
  snapshotEvents?: number;
  configs: Configs;
  /** The deployment's config, as it was a moment ago. A turn never asks, since it has pinned its own. */
  current(): Promise<{ pinned: Pinned; config: Config }>;
  sockets(): Socket[];
  tenant(): TenantPort;
  gate(name: string): GatePort;
  service<Kind extends keyof ServicePorts>(kind: Kind, id?: string): ServicePorts[Kind];
}
