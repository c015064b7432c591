// Some headers need a value that must first be fetched, such as an OAuth token. A feature provides it.

import type { Variables } from "../expr/checker.ts";
import type { Scope } from "../expr/expression.ts";
import { type Feature, firstOf } from "../run/feature.ts";
import { messageOf } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import type { HarnessConfig } from "./config.ts";
import type { Fetch, HarnessIo } from "./run-context.ts";
import { watched } from "./transport.ts";

export interface Signing {
  /** What the headers' templates see beside their usual variables. */
  scope: Scope;
  /** The values to mask in what comes back. A request may add to them. */
  secrets: string[];
  /** Gives the `fetch` to send with. */
  wrap(fetch: Fetch): Fetch;
}

/** Why nothing can be sent. Unless it `isFinal`, a later try may do better. */
export type Unsigned = { problem: string; isFinal: boolean };

type Headers = Record<string, string>;

declare module "../run/feature.ts" {
  interface Feature {
    /** The variables that it gives to the headers of tools and webhooks. */
    headerVariables?(config: HarnessConfig): Variables;
    /** Fetches their values, if these headers use any. */
    sign?(
      headers: Headers,
      config: HarnessConfig,
      service: HarnessIo["service"],
    ): Promise<Signing | Unsigned> | undefined;
  }
}

const PLAIN: Signing = { scope: {}, secrets: [], wrap: (fetch) => fetch };

export async function signingFor(
  headers: Headers = {},
  { config, features }: { config: HarnessConfig; features: readonly Feature[] },
  io: Pick<HarnessIo, "service" | "clock"> & { signal?: AbortSignal },
): Promise<Signing | Unsigned> {
  const signing = firstOf(features, ({ sign }) => sign?.(headers, config, io.service));
  if (!signing) return PLAIN;
  return watched(io, LIMITS.deliveryMs / 1000, () => signing).catch((thrown) => ({
    problem: messageOf(thrown),
    isFinal: false,
  }));
}

/** For a caller that takes any failure as a thrown error. */
export function signed(signing: Signing | Unsigned): Signing {
  if ("problem" in signing) throw new Error(signing.problem);
  return signing;
}
