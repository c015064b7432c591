import type { HarnessContext } from "../../harness/run-context.ts";
import { cleanError, cleanResult } from "../../harness/tool/attempt.ts";
import { callIdOf } from "../../harness/tool/run.ts";
import { hasEffect, type ToolState, toolStateOf } from "../../harness/tool/state.ts";
import type { Tool, ToolSource } from "../../harness/tool/tool.ts";
import type { Answer } from "../../run/events.ts";
import { done, failed } from "../../run/events.ts";
import type { Intent } from "../../run/kind.ts";
import { NOTHING } from "../../run/values.ts";
import type { Journal } from "../../task/journal/journal.ts";

declare module "../../harness/run-context.ts" {
  interface SharedState {
    /** The open turn began with no page behind it, as one from a mail or a follow-up does. */
    lacksBrowser?: true;
  }
}

/** The Worker sends nothing. The call is pending at once, and its ask carries it to the browser. */
export const IN_BROWSER: ToolSource = {
  effect: "read",
  retries: 0,
  action: {
    asks: true,
    isAvailable: ({ shared }) => !shared.lacksBrowser,
    send: async () => ({ verdict: "pending" }),
    whilePending: (call, tool, context) =>
      call.answer ? afterAnswer(call, call.answer, tool, context) : askBrowser(call, tool, context),
  },
};

function askBrowser({ spec, args, doubt }: ToolState, tool: Tool, context: HarnessContext): Intent {
  const error = "The turn ended before the browser was asked.";
  if (context.stopping)
    return doubt ? { note: { type: "tool.overdue", error } } : { end: failed("tool", error) };
  return {
    ask: {
      kind: "client",
      for: "user",
      message: `The user's browser is asked to run ${spec.tool}, and to give its result.`,
      decisions: ["result", "error"],
      tool: spec.tool,
      callId: callIdOf(context),
      args,
      expiresAt: context.now + tool.timeoutSeconds * 1000,
    },
  };
}

function afterAnswer(
  { args, doubt }: ToolState,
  { decision, value = NOTHING, note }: Answer,
  tool: Tool,
  context: HarnessContext,
): Intent {
  const origin = { tool, args: context.read(args), context };
  if (decision === "result") return { end: done(cleanResult(context.read(value), origin)) };
  if (decision === "expire")
    return { note: { type: "tool.overdue", error: "The browser did not answer." } };
  const error = cleanError({ error: "The browser could not do it.", detail: note }, origin);
  // An error now says nothing of an earlier attempt whose outcome is unknown.
  return doubt ? { note: { type: "tool.overdue", error } } : { end: failed("tool", error) };
}

/** The browser may have made a write since the backup, and would make it again if it found the ask open. */
export function doubtOpenWrites(journal: Journal): void {
  const error = "The deployment was restored from a backup before the browser's answer.";
  for (const run of [...(journal.tree?.runs.values() ?? [])]) {
    const { ask, path } = run;
    const call = toolStateOf(run);
    if (call?.phase.is !== "pending" || call.answer || !hasEffect(call)) continue;
    if (!journal.config.catalog[call.spec.tool]?.client) continue;
    if (ask) journal.append({ type: "ask.closed", askId: ask.id }, { path });
    journal.append({ type: "tool.overdue", error }, { path });
  }
}
