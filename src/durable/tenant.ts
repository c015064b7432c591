import { DurableObject } from "cloudflare:workers";
import type { Env } from "../harness/view.ts";
import type { Caller } from "../task/access.ts";
import type { Pinned } from "../task/config/configs.ts";
import type { Listing, Query } from "../task/tenant/listing.ts";
import { openTenant, type Tenant } from "../task/tenant/tenant.ts";
import type { Report } from "../task/views/report.ts";
import type { Deployment } from "./deployment.ts";
import { clock, storageOf } from "./platform.ts";

/** Hosts the deployment's config versions and its index of tasks. */
export abstract class TenantObject extends DurableObject<Env> {
  readonly #deployment: Deployment;
  #opened: Tenant | undefined;

  constructor(state: DurableObjectState, env: Env, deployment: Deployment) {
    super(state, env);
    this.#deployment = deployment;
  }

  currentConfig(): Pinned {
    return this.#tenant.versions.current();
  }

  putConfig(text: string, by: string): Pinned {
    return this.#tenant.versions.put(text, by);
  }

  report(report: Report): void {
    this.#tenant.listing.report(report);
  }

  forget(taskId: string): void {
    this.#tenant.listing.forget(taskId);
  }

  tasks(caller: Caller, query: Query): ReturnType<Listing["tasks"]> {
    return this.#tenant.listing.tasks(caller, query);
  }

  asks(caller: Caller, query: Query): ReturnType<Listing["asks"]> {
    return this.#tenant.listing.asks(caller, query);
  }

  get #tenant(): Tenant {
    this.#opened ??= openTenant(storageOf(this.ctx), clock, this.#deployment.document);
    return this.#opened;
  }
}
