import type { HarnessContext, HarnessIo } from "../../harness/run-context.ts";
import type { CallCheck } from "../../harness/tool/checks.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import { watched } from "../../harness/transport.ts";
import type { Move } from "../../run/decide.ts";
import type { Spec } from "../../run/events.ts";
import { done } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import type { Kind } from "../../run/kind.ts";
import type { Run } from "../../run/tree.ts";
import { NOTHING } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";

declare module "../../harness/run-context.ts" {
  interface SharedState {
    mayBeInRecovery?: boolean;
  }
  interface HarnessIo {
    isInRecovery?(): Promise<boolean>;
  }
}

const LEAD = "This deployment was restored from a backup, so this call may have been made already.";

/** Asks the Tenant whether the recovery goes on. If it cannot be reached, it is taken to. */
const recoveryRun: Kind<Spec, { isOver?: true }, HarnessContext> = {
  init: () => ({}),
  fold(state, { type }) {
    if (type === "recovery.finished") state.isOver = true;
  },
  next({ isOver }, { occupied }) {
    if (isOver) return { end: done(NOTHING) };
    if (occupied) return undefined;
    const perform = async (io: HarnessIo) =>
      ({
        type: "recovery.finished",
        goesOn: (await io.isInRecovery?.()) ?? true,
        usage: {},
      }) as const;
    return { attempt: { started: { type: "recovery.started" }, perform } };
  },
};

const approvalCheck: CallCheck = {
  next({ tool: { effect, action, stub }, state }, { shared }) {
    const isWrite = effect !== "read" && !stub && "send" in action;
    if (!shared.mayBeInRecovery || !isWrite) return "pass";
    if (!state.checks.recovery) return { start: { kind: "recovery", name: "recovery" } };
    return {
      needs: {
        for: "staff",
        lead: LEAD,
        fields: { restored: true },
        isMetBy: ({ restored }) => Boolean(restored),
      },
    };
  },
};

/** An idempotent write that is in doubt is usually sent again with no check. Its service may have forgotten the key by now. */
function keepInDoubt(run: Run, move: Move, { shared }: HarnessContext): Move | undefined {
  const call = shared.mayBeInRecovery && "attempt" in move ? toolStateOf(run) : undefined;
  if (!call?.doubt || call.phase.is === "resend" || call.approved.some(({ restored }) => restored))
    return undefined;
  return {
    record: { type: "tool.overdue", error: "The deployment was restored from a backup." },
    path: run.path,
  };
}

export const recovery: Feature = {
  name: "recovery",
  kinds: { recovery: recoveryRun },
  callCheck: approvalCheck,
  overrule: keepInDoubt,
  afterRestore(journal) {
    const { tree, state } = journal;
    if (tree || state.queue.length > 0 || state.isHeld)
      journal.append({ type: "task.restored" }, { isUpkeep: true });
  },
  fold(event, { state: { shared }, tree }) {
    // Staff may have given such an approval since the backup, so it says so even once the recovery has ended.
    for (const { ask } of (event.type === "task.restored" && tree?.asking.values()) || [])
      if (ask?.kind === "approval" && ask.for === "staff") ask.restored = true;
    if (event.type === "task.restored" || (event.type === "input.received" && event.inRecovery))
      shared.mayBeInRecovery = true;
    if (event.type === "recovery.finished") shared.mayBeInRecovery = event.goesOn;
  },
  io: ({ host, state }) => ({
    isInRecovery: () =>
      watched(host, LIMITS.deliveryMs / 1000, () => host.tenant().termsFor(state.user)).then(
        ({ config }) => Boolean(config.restore),
        () => true,
      ),
  }),
};
