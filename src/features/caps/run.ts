import type { HarnessContext, HarnessIo } from "../../harness/run-context.ts";
import { watched } from "../../harness/transport.ts";
import { type CallEnd, type CallStart, done, type Spec } from "../../run/events.ts";
import type { Kind } from "../../run/kind.ts";
import type { Ref } from "../../run/values.ts";
import { backoffMs } from "../../util/backoff.ts";
import { toJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { digest } from "../../util/text.ts";
import { type Claim, ledgerOf } from "./claim.ts";
import type { CapLedger, Standing } from "./ledger.ts";

export interface CapsSpec extends Spec {
  kind: "caps";
  claims: Claim[];
  /** The name, within its task, under which it takes the amounts. Without one, the run only looks. */
  holder?: string;
}

export type Finding = Claim & Standing;

/** Where an amount may have been taken, and under what name. */
export interface Hold {
  ledger: string;
  holder: string;
}

declare module "../../run/events.ts" {
  interface EventMap {
    /** `holds` are recorded before they are taken, so that they can be given back whatever happens next. */
    "caps.started": CallStart & { holder?: string; holds: Hold[] };
    /** `caps` is absent if a ledger could not be reached. */
    "caps.finished": CallEnd & { ok: boolean; caps?: Finding[] };
  }
  interface Kinds {
    caps: { spec: CapsSpec; input: undefined; output: Finding[] };
  }
}

declare module "../../harness/run-context.ts" {
  interface FeatureServices {
    caps: CapLedger;
  }
}

interface State {
  spec: CapsSpec;
  found?: Ref;
  failures: number;
  retryAt: number;
}

/** Asks the ledgers about a call's claims, for as long as it takes them to answer. */
export const capsRun: Kind<CapsSpec, State, HarnessContext> = {
  init: (spec) => ({ spec, failures: 0, retryAt: 0 }),

  fold(state, signal, { keep }) {
    if (signal.type !== "caps.finished") return;
    if (signal.caps) state.found = keep(toJson(signal.caps));
    else state.retryAt = signal.at + backoffMs(++state.failures, {});
  },

  next({ spec: { claims, holder }, found, retryAt }, context) {
    if (found) return { end: done(found) };
    if (context.occupied) return undefined;
    if (context.now < retryAt) return { until: retryAt };
    // A fork may copy this run while it is open, and must not touch its original's holds.
    const holdOf = (claim: Claim): Hold => ({
      ledger: ledgerOf(claim),
      holder: digest(`${context.taskKey} ${holder} ${claim.key}`),
    });

    async function ask(io: HarnessIo): Promise<Finding[]> {
      const findings: Finding[] = [];
      for (const claim of claims) {
        const ledger = io.service("caps", ledgerOf(claim));
        const isTaking = holder && findings.every(({ fits }) => fits);
        const { used, fits } = await (isTaking
          ? ledger.take(claim, holdOf(claim).holder)
          : ledger.look(claim));
        findings.push({ ...claim, used, fits });
      }
      return findings;
    }
    async function perform(io: HarnessIo) {
      const caps = await watched(io, LIMITS.deliveryMs / 1000, () => ask(io)).catch(
        () => undefined,
      );
      return { type: "caps.finished", ok: Boolean(caps), caps, usage: {} } as const;
    }
    return {
      attempt: {
        started: { type: "caps.started", holder, holds: holder ? claims.map(holdOf) : [] },
        perform,
      },
    };
  },
};
