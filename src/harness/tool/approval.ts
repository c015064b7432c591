// Who must approve a call, and what they are asked.

import { renderText } from "../../expr/template.ts";
import type { Ask } from "../../run/events.ts";
import type { Intent } from "../../run/kind.ts";
import type { Json } from "../../util/json.ts";
import { unlessEmpty } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import type { HarnessContext, Original } from "../run-context.ts";
import { fingerprintOf } from "./call-log.ts";
import type { Call, CallCheck, Demand } from "./checks.ts";
import { parametersOf } from "./parameters.ts";
import { PENDING, testOf } from "./rules.ts";
import { ruleScope } from "./scope.ts";
import type { Tool } from "./tool.ts";

const isExperiment = ({ effect, action, stub }: Tool, context: HarnessContext): boolean =>
  context.isForkOrTrial && effect !== "read" && "send" in action && !stub;

/** Who approves the calls of a tool, if anybody does. Staff approve every real write of a fork or a trial. */
export function approverOf(tool: Tool, context: HarnessContext): Ask["for"] | undefined {
  if (isExperiment(tool, context)) return "staff";
  return tool.approval === "none" ? undefined : tool.approval;
}

/** The approval that a tool's own settings demand. An `askWhen` that cannot be evaluated counts as true. */
export const approvalCheck: CallCheck = {
  next({ tool, args }, context) {
    const approver = approverOf(tool, context);
    const { askWhen } = tool;
    const needed =
      askWhen && !isExperiment(tool, context) ? testOf(askWhen, args, context) : undefined;
    const isWaived = needed !== PENDING && needed?.ok && !needed.value;
    return approver && !isWaived ? { needs: { for: approver } } : "pass";
  },
};

/** The next ask that a call needs, if any. The user comes first, since staff need not judge what they decline. */
export function askFor(
  demands: Demand[],
  { tool, args, state }: Call,
  callId: string,
  context: HarnessContext,
): Intent | undefined {
  const name = state.spec.tool;
  const fork = context.original && forkOf(context.original, name, args, context);
  // An edit may have made a fork's call into one that its original made, and its approver must be told so.
  const approved = state.approved.filter((ask) => !fork?.repeats || ask.fork?.repeats !== false);
  const unmet = demands.filter(
    (demand) => !approved.some((ask) => ask.for === demand.for && (demand.isMetBy?.(ask) ?? true)),
  );
  const approver = (unmet.find((demand) => demand.for === "user") ?? unmet[0])?.for;
  if (!approver) return undefined;

  const own = demands.filter((demand) => demand.for === approver);
  const sentences = [
    ...own.map(({ lead }) => lead),
    questionOf(name, tool, args, context),
    fork && forkNoteOf(fork),
  ];
  return {
    ask: {
      kind: "approval",
      for: approver,
      message: sentences.filter(Boolean).join(" "),
      ...Object.assign({}, ...own.map(({ fields }) => fields)),
      fork,
      decisions: ["approve", "reject"],
      tool: name,
      callId,
      args: state.args,
      schema: context.keep(parametersOf(tool, context)),
    },
  };
}

function questionOf(name: string, tool: Tool, args: Json, context: HarnessContext): string {
  const own = renderText(tool.approvalMessage ?? "", ruleScope(args, context));
  if (own.ok && own.value.trim()) return own.value;
  return `Approve ${name} with ${clip(JSON.stringify(args), LIMITS.quoteBytes)}?`;
}

function forkOf(
  { id, writes, latestWrites }: Original,
  tool: string,
  args: Json,
  { read }: HarnessContext,
): Ask["fork"] {
  const made = (latestWrites ? read(latestWrites) : []).filter((write) => write.tool === tool);
  // A fork from format 1 does not know what its original did, so its approver must assume the worst.
  const repeats = !writes || read(writes).includes(fingerprintOf(tool, args));
  return { of: id, repeats, made: unlessEmpty(made.map((write) => write.args)) };
}

function forkNoteOf({ repeats, made }: NonNullable<Ask["fork"]>): string | undefined {
  if (repeats) return "This is a fork, and its original made this call.";
  return (
    made && `This is a fork, and its original called this tool with ${made.join(" and with ")}.`
  );
}
