import type { Env } from "../harness/run-context.ts";
import { inTime } from "../harness/transport.ts";
import type { Settings } from "../tenant/standby.ts";
import { clock } from "./platform.ts";
import { serviceOf } from "./stubs.ts";

const nameOf = ({ version, restore, filter }: Settings): string =>
  [version, restore, filter?.version].join();

/** Keeps the standby in step with the Tenant. One copy travels at a time, so none overtakes another. */
export class StandbyCopy {
  #latest: Settings | undefined;
  #copied: string | undefined;
  #isCopying = false;

  /** A copy that fails is made at the next call. */
  async update(settings: Settings, env: Env): Promise<void> {
    this.#latest = settings;
    if (this.#isCopying) return;
    this.#isCopying = true;
    try {
      for (let next = settings; nameOf(next) !== this.#copied; next = this.#latest) {
        await inTime(serviceOf(env, "standby").keep(next), { clock });
        this.#copied = nameOf(next);
      }
    } catch {
      this.#copied = undefined;
    } finally {
      this.#isCopying = false;
    }
  }
}
