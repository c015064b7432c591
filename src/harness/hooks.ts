import type { CallCheck } from "./tool/checks.ts";

/** The keys that features add to a tool's settings, each with its schema. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it in
export interface ToolKeys {}

declare module "../run/feature.ts" {
  interface Feature {
    callCheck?: CallCheck;
  }
}
