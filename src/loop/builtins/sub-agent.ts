import { withWrites } from "../../harness/tool/call-log.ts";
import type { Inner, ToolSource } from "../../harness/tool/tool.ts";
import { done, failed } from "../../run/events.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip, paragraphs, textOf } from "../../util/text.ts";
import type { Agent } from "../config.ts";

/**
 * Offers an agent as a tool. It has its own transcript, and works within its caller's budget and
 * permissions.
 */
export const subAgent = (name: string, agent: Agent): ToolSource => ({
  description: agent.description ?? `Gives a piece of work to the agent ${name}.`,
  parameters: {
    type: "object",
    properties: { input: { description: "All that it needs to know. It sees nothing else." } },
    required: ["input"],
  },
  // An agent with tools may write, so the calls of the round that calls it must run in order. It
  // needs no approval, because its own calls get theirs.
  effect: agent.tools.length > 0 ? "write" : "read",
  approval: "none",
  action: delegatingTo("agent", name),
});

/** The action of a tool that starts an agent or a graph on its `input`, and ends as that does. */
export const delegatingTo = (kind: "agent" | "graph", name: string): Inner => ({
  next({ args, child }, context) {
    if (!child) return { start: { kind, name, input: context.keep(args.input ?? null) } };
    if (child.status === "done") return { end: done(child.output) };
    const had = context.read(child.output);
    const { code, message } = withWrites(child.reason, context.path, context);
    const found = had !== null && `What it had: ${clip(textOf(had), LIMITS.quoteBytes)}`;
    return { end: failed(code, paragraphs(message, found)) };
  },
});
