import { NAME, suggest } from "../expr/checker.ts";
import { READ_RESULT } from "../harness/context/excerpt.ts";
import type { ReplyCall } from "../harness/model/prompt.ts";
import { callable } from "../harness/tool/catalog.ts";
import type { ToolSpec } from "../harness/tool/state.ts";
import type { Tool } from "../harness/tool/tool.ts";
import { missingPermission } from "../harness/tool/tool.ts";
import { done } from "../run/events.ts";
import type { Intent } from "../run/kind.ts";
import { required } from "../util/assert.ts";
import { LIMITS } from "../util/limits.ts";
import { clip } from "../util/text.ts";
import { impliedToolsOf } from "./hooks.ts";
import type { Loop } from "./state.ts";

/** The tools that the agent is offered now. */
export function toolsOf({ agent, spec, transcript, context }: Loop): Map<string, Tool> {
  const listed = [...agent.tools, ...impliedToolsOf(agent, context.features)];
  const tools = callable(listed, transcript.called, context).map((name): [string, Tool] => [
    name,
    required(context.config.catalog[name], "a callable tool"),
  ]);
  return new Map(spec.readsOnly ? tools.filter(([, tool]) => isPlainRead(tool)) : tools);
}

/** Whether a call to the tool changes nothing, and waits for nobody. */
const isPlainRead = ({ effect, approval, callback, action }: Tool): boolean =>
  effect === "read" &&
  approval === "none" &&
  !callback &&
  !("asks" in action) &&
  !("remembers" in action);

const isFinal = (tool: Tool | undefined): boolean => Boolean(tool && "final" in tool.action);

/** Starts the next of the latest reply's calls. All start at once, so their approvals open together. */
export function startCall(loop: Loop): Intent | undefined {
  const { latest, context } = loop;
  if (!latest || latest.started === latest.results.length) return undefined;
  const { calls } = context.read(latest.reply);
  const position = latest.started;
  const call = required(calls[position], "a call that has yet to start");
  const tools = toolsOf(loop);
  const mayWrite = calls.some(({ name }) => (tools.get(name)?.effect ?? "read") !== "read");
  const isTooLate = calls.slice(0, position).some(({ name }) => isFinal(tools.get(name)));
  const name = NAME.test(call.name) ? call.name : "unknown";
  const spec: ToolSpec = {
    kind: "tool",
    name,
    tool: name,
    input: context.keep(call.args),
    position,
    why: call.why && clip(call.why, LIMITS.quoteBytes),
    refusal: isTooLate
      ? "It came after a hand-off."
      : (refusalOf(call, tools, loop) ?? call.broken),
    inOrder: (mayWrite && calls.length > 1) || undefined,
  };
  return { start: spec };
}

function refusalOf({ name }: ReplyCall, tools: Map<string, Tool>, loop: Loop): string | undefined {
  const { agent, context } = loop;
  if (loop.hasEnough) return "No more calls are allowed. Give your answer now.";
  if (tools.has(name) || name === READ_RESULT) return undefined;
  const group = agent.tools.find((each) => context.config.groups[each]?.tools.includes(name));
  const tool = group || agent.tools.includes(name) ? context.config.catalog[name] : undefined;
  const missing = tool && missingPermission(tool, context.user);
  if (missing) return `${name} needs the permission "${missing}", which this user does not have.`;
  if (tool && loop.spec.readsOnly && !isPlainRead(tool)) {
    return `${name} cannot be used while an earlier call waits for staff.`;
  }
  if (tool && group) return `${name} is in the group ${group}. Call ${group} first.`;
  return `There is no tool "${clip(name, 100)}".${suggest(name, [...tools.keys()])}`;
}

/** Ends the agent with the result of a `final` tool, such as `hand_off`, if one has succeeded. */
export function handOver({ latest, context }: Loop): Intent | undefined {
  const last = latest?.ended.find((call) => call?.ok && isFinal(context.config.catalog[call.tool]));
  return last ? { end: done(last.result) } : undefined;
}
