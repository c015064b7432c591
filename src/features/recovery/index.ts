import type { HarnessContext, HarnessIo } from "../../harness/run-context.ts";
import type { CallCheck } from "../../harness/tool/checks.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import { watched } from "../../harness/transport.ts";
import type { Move } from "../../run/decide.ts";
import { isAboutCall } from "../../run/decide.ts";
import type { Spec } from "../../run/events.ts";
import { done } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import type { Kind } from "../../run/kind.ts";
import type { Run } from "../../run/tree.ts";
import { NOTHING } from "../../run/values.ts";
import type { Timeline } from "../../task/journal/timeline.ts";
import { LIMITS } from "../../util/limits.ts";
import { RESTORED_WARNING } from "./warning.ts";

declare module "../../harness/run-context.ts" {
  interface SharedState {
    mayBeInRecovery?: boolean;
    /** The calls that were open at the backup, each as its turn and its path. */
    restoredCalls?: string[];
  }
  interface HarnessIo {
    isInRecovery?(): Promise<boolean>;
  }
}

const RESTORED = "The deployment was restored from a backup.";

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
  next({ tool: { effect, action, stub }, state }, { shared, turn, path }) {
    const isWrite = effect !== "read" && !stub && "send" in action;
    const wasOpen = shared.restoredCalls?.includes(`${turn} ${path}`);
    if (!isWrite || !(shared.mayBeInRecovery || wasOpen)) return "pass";
    if (!wasOpen && !state.checks.recovery)
      return { start: { kind: "recovery", name: "recovery" } };
    return {
      needs: {
        for: "staff",
        lead: RESTORED_WARNING,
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
    record: { type: "tool.overdue", error: RESTORED },
    path: run.path,
  };
}

/** A call that was open at the backup may have been decided and made since, so it stays marked even once the recovery has ended. */
function markRestored({ state, tree }: Timeline): void {
  for (const run of tree?.runs.values() ?? []) {
    const { ask, path } = run;
    if (ask?.for === "staff" && isAboutCall(ask))
      Object.assign(ask, {
        restored: true,
        message: ask.restored ? ask.message : `${RESTORED_WARNING} ${ask.message}`,
      });

    const call = toolStateOf(run);
    if (!call) continue;
    state.shared.restoredCalls ??= [];
    state.shared.restoredCalls.push(`${state.turn} ${path}`);
    // Whoever decided before the backup could not know that the call would be sent twice.
    call.approved = call.approved.map((given) => ({ ...given, restored: undefined }));
    if (call.phase.is === "resend") call.phase = { is: "failed", error: RESTORED };
  }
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
  fold(event, task) {
    const { shared } = task.state;
    if (event.type === "task.restored") markRestored(task);
    if (event.type === "task.restored" || ("inRecovery" in event && event.inRecovery))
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
