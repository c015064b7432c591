import { DurableObject } from "#durable-object";
import type { Pinned } from "../config/configs.ts";
import type { Env } from "../harness/run-context.ts";
import type { RestrictionFilter } from "../tenant/restrictions.ts";
import { openService, type Service } from "../tenant/services.ts";
import { Tenant } from "../tenant/tenant.ts";
import type { Offer } from "../tenant/versions.ts";
import { invoke, type Remote } from "../util/remote.ts";
import type { Deployment } from "./deployment.ts";
import { type Forwarded, type Forwarding, forward } from "./forward.ts";
import { basicHostOf, clock, storageOf } from "./platform.ts";
import { serviceOf, TENANT, taskOf } from "./stubs.ts";

const FORWARDED = {
  findConfig: ({ versions }) => versions.find.bind(versions),
  listConfigs: ({ versions }) => versions.list.bind(versions),
  putConfig: (tenant) => tenant.putConfig.bind(tenant),
  report: (tenant) => tenant.report.bind(tenant),
  count: (tenant) => tenant.count.bind(tenant),
  addToAudit: ({ audit }) => audit.add.bind(audit),
  auditNow: ({ audit }) => audit.addNow.bind(audit),
  audit: ({ audit }) => audit.list.bind(audit),
  restrict: (tenant) => tenant.restrict.bind(tenant),
  restrictionOf: ({ restrictions }) => restrictions.of.bind(restrictions),
  termsFor: (tenant) => tenant.termsFor.bind(tenant),
  schedules: ({ schedules }) => schedules.list.bind(schedules),
  runSchedule: ({ schedules }) => schedules.start.bind(schedules),
  spentToday: ({ spending }) => spending.today.bind(spending),
  tasks: ({ index }) => index.tasks.bind(index),
  asks: ({ index }) => index.asks.bind(index),
  inbox: ({ index }) => index.inbox.bind(index),
  stats: ({ stats }) => stats.query.bind(stats),
  callPart: (tenant) => tenant.callPart.bind(tenant),
} satisfies Forwarding<Tenant>;

export type TenantStub = Remote<TenantObject & Forwarded<typeof FORWARDED>>;

/** Hosts the deployment's config versions, its index of tasks and its statistics, or else one service. */
export abstract class TenantObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #opened: Tenant | undefined;
  #service: Service | undefined;

  static {
    forward(TenantObject.prototype, (object) => object.#tenant, FORWARDED);
  }

  /**
   * A Worker hands over the config that it was deployed with, since this object may run older code.
   * The restrictions come with the answer if they have changed since the version that it knows.
   */
  currentConfig(offer?: Offer, restrictions = Infinity): Pinned & { filter?: RestrictionFilter } {
    if (offer) this.#tenant.takeDeployed(offer);
    const filter = this.#tenant.restrictions.filterAfter(restrictions);
    return { ...this.#tenant.versions.current(), ...(filter && { filter }) };
  }

  forget(...taskIds: string[]): void {
    for (const taskId of taskIds) this.#tenant.forget(taskId);
  }

  /** The address at which a Worker last began to serve, or else nothing. */
  baseUrl(): string {
    return this.#tenant.schedules.origin;
  }

  serve(name: string, method: string, args: unknown[]): unknown {
    return invoke(this.#open(name), method, args);
  }

  override async alarm(): Promise<void> {
    const { name = TENANT } = this.ctx.id;
    await (name === TENANT ? this.#tenant.alarm() : this.#open(name).alarm?.());
  }

  #open(name: string): Service {
    const { ctx, env, deployment } = this;
    this.#service ??= openService(
      name,
      {
        ...basicHostOf(ctx, env, deployment),
        current: () => deployment.current(env),
        service: (kind, id) => serviceOf(env, kind, id),
      },
      deployment.features,
    );
    return this.#service;
  }

  get #tenant(): Tenant {
    const { configs, bundled } = this.deployment;
    this.#opened ??= new Tenant({
      storage: storageOf(this.ctx),
      clock,
      configs,
      features: this.deployment.features,
      deployed: bundled.ok ? bundled.value : undefined,
      task: (id) => taskOf(this.env, id),
    });
    return this.#opened;
  }
}
