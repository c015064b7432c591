import { Configs, isNewer, type Pinned } from "../config/configs.ts";
import type { WrittenConfig } from "../config/define.ts";
import { type Document, readDocument } from "../config/document.ts";
import type { Code } from "../config/extensions.ts";
import { extensionsOf } from "../config/extensions.ts";
import type { Config } from "../config/schema.ts";
import type { Env, Fetch } from "../harness/run-context.ts";
import { inTime, watched } from "../harness/transport.ts";
import type { Feature } from "../run/feature.ts";
import type { Caller, Refusal } from "../task/access.ts";
import { isAdminKey, refuse } from "../task/access.ts";
import type { Settings } from "../tenant/standby.ts";
import type { Offer } from "../tenant/versions.ts";
import { required } from "../util/assert.ts";
import type { JsonObject, Result } from "../util/json.ts";
import { messageOf } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { clock } from "./platform.ts";
import { RestrictionCache, refuseCaller } from "./restriction-cache.ts";
import { retrying, serviceOf, tenantOf } from "./stubs.ts";

export interface Options<Bindings = never> extends Code {
  /** The text of `troika.yaml`, or the same as an object. A deploy applies what has changed in it. */
  config?: string | JsonObject | WrittenConfig;

  /** Sends every request to a model, a tool or a webhook. Use it to reach a service binding. */
  fetch?(request: Request, env: Bindings): Promise<Response>;
  /** How many events one alarm may record before it hands over to the next. */
  sliceEvents?: number;
}

const LOADING: Refusal = {
  ...refuse("unavailable", "A backup is being restored. Try again later."),
  retryAfterSeconds: 60,
};

/** What the Worker and the objects of one isolate share: the code, and the current config. */
export class Deployment {
  readonly options: Options;
  readonly features: readonly Feature[];
  readonly configs: Configs;
  /** The bundled config. It can have issues only under `wrangler dev`. */
  readonly bundled: Result<Document>;
  readonly restrictions = new RestrictionCache();
  #cached: { pinned: Pinned; at: number } | undefined;
  /** What this isolate has yet to hand to the Tenant, if it serves requests. */
  #offer: Offer | undefined;
  #servingSince: number | undefined;
  /** The address that it has offered, which is empty while only code in the Worker has called. */
  #origin: string | undefined;

  /** Throws if the code or the config is wrong, so that the deploy fails and the old one stays. */
  constructor(options: Options, features: readonly Feature[]) {
    this.features = features;
    this.options = options;
    this.configs = new Configs(extensionsOf(features, options));
    this.bundled = readDocument(options.config ?? {}, this.configs);
    if (this.bundled.ok) return;
    // Wrangler writes this value into the bundle. Its dev server exits if a Worker throws as it
    // starts, and would then never see the mended file.
    if (process.env.NODE_ENV !== "development") throw new Error(this.bundled.message);
    console.error(this.bundled.message);
  }

  /**
   * Notes that the isolate serves requests. Only an isolate that does is sure to run the latest
   * deploy, so only it offers its config.
   */
  async beginServing(origin: string, env: Env): Promise<void> {
    const hasNews = this.#origin === undefined || (this.#origin === "" && origin !== "");
    if (!hasNews || !this.bundled.ok) return;
    this.#origin = origin;
    this.#servingSince ??= Date.now();
    this.#offer = { document: this.bundled.value, servingSince: this.#servingSince, origin };
    if (this.#cached) this.#cached.at = 0;
    // Schedules begin once the Tenant has the config, so even a request that needs none hands it over.
    if (Object.keys(this.configs.compile(this.bundled.value.text).schedules).length > 0)
      await this.current(env).catch(() => {});
  }

  /** The address at which this isolate, or else another, last began to serve. It is empty if none has. */
  async lastBaseUrl(env: Env): Promise<string> {
    return this.#origin || retrying(() => tenantOf(env).baseUrl());
  }

  /** Returns the current config. If the Tenant cannot be reached, it returns the last one known. */
  async current(env: Env): Promise<{ pinned: Pinned; config: Config }> {
    if (!this.#cached || Date.now() - this.#cached.at >= LIMITS.configCacheMs) {
      const { filter, ...pinned } = await this.#settings(env);
      this.restrictions.learn(filter);
      this.learn(pinned);
    }
    const { pinned } = required(this.#cached, "a config that has been learnt");
    return { pinned, config: this.configs.compile(pinned.text) };
  }

  async #settings(env: Env): Promise<Settings> {
    const offer = this.#offer;
    const asked = retrying(() => tenantOf(env).currentConfig(offer, this.restrictions.version));
    const waitMs = this.#cached ? LIMITS.configWaitMs : LIMITS.firstConfigWaitMs;
    try {
      const settings = await watched({ clock }, waitMs / 1000, () => asked);
      if (this.#offer === offer && settings.restore !== "loading") this.#offer = undefined;
      return settings;
    } catch (thrown) {
      console.error(JSON.stringify({ event: "tenant.unreachable", error: messageOf(thrown) }));
      if (this.#cached) return this.#cached.pinned;
      const copy = inTime(serviceOf(env, "standby").settings(), { clock });
      // With no copy, the request waits for the Tenant, or fails as that did.
      return (await copy.catch(() => undefined)) ?? asked;
    }
  }

  /** Says whether a caller is blocked or their token revoked, as far as was known a moment ago. */
  async refuse(caller: Caller, env: Env): Promise<Refusal | undefined> {
    if (isAdminKey(caller)) return undefined;
    const { pinned } = await this.current(env);
    if (pinned.restore === "loading") return LOADING;
    return refuseCaller(caller, (user) => this.restrictions.of(env, user));
  }

  /** This is for a request with no caller, which does not otherwise need the Tenant, and so goes on if that is down. */
  async refuseWhileLoading(env: Env): Promise<Refusal | undefined> {
    const current = await this.current(env).catch(() => undefined);
    return current?.pinned.restore === "loading" ? LOADING : undefined;
  }

  /** Asks the Tenant at once, after this isolate has changed more than the config's version. */
  async refresh(env: Env): Promise<void> {
    if (this.#cached) this.#cached.at = 0;
    await this.current(env);
  }

  fetchWith(env: Env): Fetch {
    const { fetch: own } = this.options;
    return (input, init) =>
      own ? own(new Request(input, init), env as never) : fetch(input, init);
  }

  /** Caches a config unless a newer one is known, so that a slow answer cannot undo a PUT. */
  learn(pinned: Pinned): void {
    const known = this.#cached?.pinned;
    this.#cached = { pinned: known && isNewer(known, pinned) ? known : pinned, at: Date.now() };
  }
}
