import type { ShownAsk } from "../../api/ask.ts";
import { cleanResult } from "../../harness/tool/attempt.ts";
import { NOTHING } from "../../run/values.ts";
import { isRefusal } from "../../task/access.ts";
import type { Decision } from "../../task/commands/answer.ts";
import type { Json } from "../../util/json.ts";
import { accepted } from "../results.ts";
import type { Engine } from "./engine.ts";
import type { Send } from "./sends.ts";

/**
 * A crash can leave the outcome of a write unknown, and then staff are asked. These staff look it up
 * and tell the truth. An ask that would have been opened without the crash is left to the test.
 */
export class TruthfulStaff {
  answered = 0;
  readonly #seenAsks = new Set<string>();
  readonly #seenSends = new Set<Send | undefined>();

  /** Returns whether it has answered anything. */
  async answerAsks(engine: Engine): Promise<boolean> {
    const before = this.answered;
    for (const task of engine.rig.tasks) {
      const summary = await task.view();
      for (const ask of isRefusal(summary) ? [] : summary.asks) {
        const key = `${task.id} ${ask.id}`;
        if (ask.kind !== "outcome" || this.#seenAsks.has(key)) continue;
        this.#seenAsks.add(key);
        const truth = this.#truthAbout(ask, engine);
        if (!truth) continue;
        const answering = () => task.try("answer", { askId: ask.id, ...truth });
        accepted(await engine.request("staff said what became of a write", answering));
        this.answered++;
      }
    }
    return this.answered > before;
  }

  #truthAbout(
    ask: ShownAsk,
    { sends, rig }: Engine,
  ): Omit<Decision, "askId" | "config"> | undefined {
    const attempts = sends.filter(({ callId }) => callId === ask.callId);
    const last = attempts.at(-1);
    const isNew = last !== undefined && !this.#seenSends.has(last);
    this.#seenSends.add(last);
    const again = { decision: ask.decisions.includes("retry") ? "retry" : "failed" };
    if (!isNew) return again;

    const { verdict } = last;
    if (verdict?.verdict === "busy" && attempts.length <= last.tool.retries) return again;
    if (verdict?.verdict === "busy" || verdict?.verdict === "refused")
      return { decision: "failed", note: verdict.error };
    if (verdict?.verdict !== "ok") return undefined;
    if ("unreadable" in verdict) return { decision: "happened" };
    // Staff's value is taken as it is, so it must be what the tool's `result` template would make.
    let value: Json = null;
    const keep = (result: unknown): never => {
      value = result as Json;
      return NOTHING as never;
    };
    cleanResult(verdict.body, { ...last, context: { ...last.context, keep }, env: rig.env });
    return { decision: "happened", value };
  }
}
