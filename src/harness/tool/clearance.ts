import { type Ask, failed } from "../../run/events.ts";
import { extend, holds, type Scope } from "../../run/expression.ts";
import { isObject, type Json, type JsonObject } from "../../run/json.ts";
import type { User, Want } from "../../run/kind.ts";
import { LIMITS } from "../../run/limits.ts";
import { breachOf } from "../../run/rule.ts";
import { mismatch } from "../../run/schema.ts";
import { clip } from "../../run/text.ts";
import type { HarnessView } from "../view.ts";
import { allCalls, callsInScope } from "./call-log.ts";
import { listed, listingFor } from "./mcp.ts";
import type { ToolState } from "./state.ts";
import type { Tool } from "./tool.ts";

export const missingPermission = (tool: Tool, user: User): string | undefined =>
  tool.permissions.find((permission) => !user.permissions.includes(permission));

export const parametersOf = (tool: Tool, view: HarnessView): JsonObject =>
  tool.parameters ?? listed(tool, view)?.parameters ?? { type: "object" };

/**
 * Everything that stands between a call and an attempt. It is gone through afresh each time,
 * so what an approval changed, or an earlier call found, is judged too.
 */
export function clear(
  state: ToolState,
  tool: Tool,
  callId: string,
  view: HarnessView,
): "cleared" | Want | undefined {
  const { spec } = state;
  const refuse = (code: string, message: string): Want => ({ end: failed(code, message) });
  const missing = spec.verifying ? undefined : missingPermission(tool, view.user);
  if (missing) return refuse("forbidden", `${spec.tool} needs the permission "${missing}".`);
  const listing = listingFor([tool], view);
  if (listing) return { start: listing };

  const args = view.read(state.args);
  const invalid = invalidArguments(args, tool, view);
  if (invalid) return refuse("schema", `The arguments are not valid. ${invalid}`);
  if (spec.verifying) return "cleared";

  let isTooSoon = false;
  const scope = callScope(args, view, () => {
    isTooSoon = true;
  });
  const breach = breachOf(tool.require, scope);
  const approver = approverOf(tool, scope, view);
  if (isTooSoon) return { awaits: "writes" };

  const isDue = view.first || !spec.inOrder;
  // An earlier call of the round may yet satisfy the rule.
  if (breach) return isDue ? refuse("forbidden", breach) : undefined;
  if (!approver || approver === state.approvedBy) return isDue ? "cleared" : undefined;
  return {
    ask: {
      kind: "approval",
      for: approver,
      message: `Approve ${spec.tool} with ${clip(JSON.stringify(args), LIMITS.quoteBytes)}?`,
      decisions: ["approve", "reject"],
      tool: spec.tool,
      callId,
      args: state.args,
      schema: view.keep(parametersOf(tool, view)),
    },
  };
}

function invalidArguments(args: Json, tool: Tool, view: HarnessView): string | undefined {
  if (!isObject(args)) return "They must be an object.";
  const own = "send" in tool.action ? tool.action.validate?.(args) : undefined;
  return own ?? mismatch(parametersOf(tool, view), args);
}

/** `task.calls` has the writes that are under way too. `onUnknown` is told if a rule asks how one ended. */
function callScope(args: Json, view: HarnessView, onUnknown: () => void): Scope {
  const unknown = {
    enumerable: true,
    get(): false {
      onUnknown();
      return false;
    },
  };
  const task = {
    id: view.taskId,
    get calls(): object[] {
      const underWay = Array.from(view.writing, ({ state }) => {
        const write = state as ToolState;
        const known = { tool: write.spec.tool, args: view.read(write.args) };
        return Object.defineProperties(known, { ok: unknown, result: unknown });
      });
      return [...callsInScope(allCalls(view.memory.calls), view), ...underWay];
    },
  };
  return extend(view.scope, { args, task });
}

function approverOf(tool: Tool, scope: Scope, view: HarnessView): Ask["for"] | undefined {
  const isRealWrite = tool.effect !== "read" && "send" in tool.action && !tool.stub;
  if (view.isRehearsal && isRealWrite) return "staff";
  if (tool.approval === "none") return undefined;
  const needed = holds(tool.askWhen ?? "true", scope);
  return needed.ok && !needed.value ? undefined : tool.approval;
}
