/** Each bug replaces some text in a file of `src`. It names the mix of seeds that is to catch it. */
export const BUGS: Record<string, [file: string, right: string, wrong: string, mix?: string]> = {
  "a write that a crash interrupted is taken not to have happened": [
    "harness/tool/state.ts",
    '{ verdict: "unknown", error: "A restart',
    '{ verdict: "busy", error: "A restart',
  ],
  "a call leaves before its start is stored": [
    "task/driver/driver.ts",
    "this.#commit();\n        this.#attempts.launch();",
    "this.#attempts.launch();\n        this.#commit();",
  ],
  "a budget forgets what other branches have reserved": [
    "run/budget.ts",
    "return crowded ? { wait: true } : { share };",
    "return { share };",
  ],
  "a tool node is not checked for permissions": [
    "harness/tool/authorisation.ts",
    "if (missing) return",
    "if (missing && spec.position !== undefined) return",
  ],
  "a task that rests sets no alarm for its retry": [
    "task/driver/driver.ts",
    "Math.min(this.workAt, this.#outbox.dueAt)",
    "this.#outbox.dueAt",
  ],
  "an edit loses the earlier messages that a compaction had summarised with it": [
    "harness/context/transcript.ts",
    "dropped.slice(0, Math.max(0, lastInput))",
    "dropped.slice(0, 0 * lastInput)",
    "chats",
  ],
  "a graph forgets what the user answered": [
    "task/journal/transcribe.ts",
    "if (!isAgentsTurn ||",
    "if ((!isAgentsTurn && !message.path) ||",
  ],
  "a user's events have staff's note on an answer": [
    "task/views/events.ts",
    "decision: event.decision,",
    "decision: event.decision, note: event.note,",
  ],
  "a user's cancel lifts a pause": [
    "task/journal/timeline.ts",
    "state.paused &&= Boolean(event.keepsPause);",
    "state.paused = false;",
  ],
  "a decision takes effect while an answer is being written": [
    "run/decide.ts",
    "Boolean(isSuspended ||",
    "Boolean(false ||",
  ],
};
