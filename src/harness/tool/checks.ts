import type { Ask } from "../../run/events.ts";
import type { Intent } from "../../run/kind.ts";
import type { Json } from "../../util/json.ts";
import type { HarnessContext } from "../run-context.ts";
import type { ToolState } from "./state.ts";
import type { Tool } from "./tool.ts";

/** A call that is about to be sent. Its permissions and its schema have been checked. */
export interface Call {
  tool: Tool;
  /** The arguments as they would be sent, with their defaults and any edit by staff. */
  args: Json;
  state: ToolState;
  /** No earlier call of its round is still open. Until then, one of those may change what is true of it. */
  isDue: boolean;
}

/** An approval that a call needs. All that one approver must allow is put to them in one ask. */
export interface Demand {
  for: Ask["for"];
  /** A sentence that opens the ask's message. */
  lead?: string;
  fields?: Partial<Ask>;
  /** Whether an approval that this approver has given covers the demand. By default any does. */
  isMetBy?(approved: Ask): boolean;
}

/** With `wait`, the call is checked again once the earlier calls of its round have ended. */
export type Opinion = "pass" | "wait" | { needs: Demand } | Intent;

/**
 * Decides whether a call may be sent. It is pure, as `Kind.next` is, and is asked afresh before each
 * attempt. To do I/O it starts a child, whose outcome it then finds in `state.checks`.
 */
export interface CallCheck {
  /** Says who must meet a demand that some check has made, in place of its usual approver. */
  approverOf?(demand: Demand, call: Call, context: HarnessContext): Ask["for"] | undefined;
  /** It comes before the tool's `require`. Other checks come after that. */
  isEarly?: true;
  next(call: Call, context: HarnessContext): Opinion;
  /**
   * Says what must happen just before somebody is asked to approve the call, or just before it is sent. By then every
   * check has passed it. After the intent, all of them are asked again.
   */
  before?(step: "ask" | "send", call: Call, context: HarnessContext): Intent | undefined;
}
