import type { Usage } from "../../run/budget.ts";
import type { Answer, Outcome } from "../../run/events.ts";
import type { ChildInputs, Intent, User } from "../../run/kind.ts";
import type { Ref } from "../../run/values.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import type { ToolSettings } from "../config.ts";
import type { Env, HarnessContext, HarnessIo } from "../run-context.ts";
import type { Signing } from "../signing.ts";
import type { ToolState } from "./state.ts";

type Defaulted =
  | "description"
  | "effect"
  | "approval"
  | "permissions"
  | "timeoutSeconds"
  | "retries"
  | "callbackSeconds";

/** Anything that can be called: its settings, and what a call to it does. */
export interface Tool
  extends Omit<ToolSettings, Defaulted>,
    Required<Pick<ToolSettings, Defaulted>> {
  action: Remote | Inner;
  /** The MCP server that describes it, and its name there. */
  server?: { name: string; tool: string };
}

export type Effect = Tool["effect"];

/** A tool before the config's overrides and the defaults are applied. */
export type ToolSource = ToolSettings & Pick<Tool, "action" | "server">;

export const withDefaults = (source: ToolSource): Tool => ({
  description: "",
  effect: "write",
  approval: source.effect === "read" ? "none" : "staff",
  permissions: [],
  timeoutSeconds: 30,
  retries: 3,
  callbackSeconds: 86_400,
  ...source,
});

/** What one attempt found out. */
export type Verdict =
  /** The call succeeded. `text` is what the tool said in words beside the body. */
  | { verdict: "ok"; body: Json; text?: string }
  /** The call succeeded, but its body could not be read. */
  | { verdict: "ok"; unreadable: string }
  /** The result will come by callback. */
  | { verdict: "pending" }
  /**
   * With `refused`, the call did not happen. With `busy`, it did not happen but may succeed later.
   * With `unknown`, it may have happened.
   */
  | ({ verdict: "refused" | "busy" | "unknown"; retryAfterMs?: number } & Failure);

export interface Failure {
  error: string;
  /** What the service said. It stays a value until it has been masked. */
  detail?: Json;
}

export interface Sending {
  tool: Tool;
  args: JsonObject;
  callId: string;
  /** Its templates see only the calls before this `seq`, so that a write in doubt is sent again unchanged. */
  sentSeq: number;
  callbackUrl: string | undefined;
  signing: Signing;
  signal: AbortSignal;
  context: HarnessContext;
  io: HarnessIo;
}

/** The action of a tool whose work leaves the task, such as an HTTP request. */
export interface Remote {
  /** Makes one attempt. If it throws, the outcome counts as unknown. */
  send(sending: Sending): Promise<Verdict>;
  /** What is wrong with the arguments, beyond what the JSON Schema can say. */
  validate?(args: Json): string | undefined;
  /** The templates of its requests' headers. */
  headers?: Record<string, string>;
  /** The values to mask in what comes back. */
  secrets?(env: Env): string[];
  /** What the config says of where a call goes and what it sends, for a replay to compare. */
  definition?: object;
  /** Whether some default in its schema is worked out anew for each call, as a fresh id is. */
  hasVaryingDefaults?(): boolean;
  /** What each attempt is charged beside the call itself. */
  usageOf?(args: Json, context: HarnessContext): Partial<Usage>;
  /** Says what a call that has succeeded wants, like `Kind.next`. By default it ends with its result. */
  conclude?(result: Ref, context: HarnessContext): Intent;
  /** Says what a call wants once it is pending, like `Inner.next`. By default it waits for its callback. */
  whilePending?(call: ToolState, tool: Tool, context: HarnessContext): Intent;
  /** Whether an agent may be offered it in this turn. By default it may. */
  isAvailable?(context: HarnessContext): boolean;
  /** The call waits for the user, or for their program. */
  asks?: true;
}

export interface InnerCall {
  args: JsonObject;
  /** The call's position among those of its round. It is absent if no agent made the call. */
  position: number | undefined;
  answer: Answer | undefined;
  /** How the child that it started has ended. */
  child: Outcome | undefined;
}

/** The action of a tool that works within the task, as by asking a person or starting an agent. */
export interface Inner {
  /**
   * Says what the call wants now, like `Kind.next`. It is not asked while a child or ask is open.
   */
  next(call: InnerCall, context: HarnessContext): Intent;
  childInputs?(call: InnerCall, context: HarnessContext): ChildInputs;
  /** The call's result ends the calling agent, and becomes its answer. */
  final?: true;
  /** The writes within a call count as one, so the same call again is a repeat. */
  isOneWrite?: true;
  /** The call changes what later turns are told. */
  remembers?: true;
  /** What the user would read of a call with these arguments. */
  says?(args: JsonObject): string;
  /** The call waits for a person. */
  asks?: true;
}

/** A proxy answers with these when it stops waiting, and the service behind it may still do the work. */
const GAVE_UP_WAITING = [408, 460, 499];

/** Whether an HTTP status says for certain that the request had no effect. */
export const isTurnedAway = (status: number): boolean =>
  status >= 400 && status < 500 && !GAVE_UP_WAITING.includes(status);

export const missingPermission = (tool: Tool, user: User): string | undefined =>
  tool.permissions.find((permission) => !user.permissions.includes(permission));

/** Where a tool's settings stand in the config. */
export const pathOfTool = (name: string, { server }: Tool): string[] =>
  server ? ["mcp", server.name, "tools", server.tool] : ["tools", name];
