// Walks one task's journal, and says what another config would have made of each write and each message.

import type { Pinned } from "../../config/configs.ts";
import type { Config } from "../../config/schema.ts";
import { evaluate } from "../../expr/expression.ts";
import type { HarnessContext } from "../../harness/run-context.ts";
import { approvalCheck } from "../../harness/tool/approval.ts";
import { authorise, completeArguments } from "../../harness/tool/authorisation.ts";
import type { Call } from "../../harness/tool/checks.ts";
import { breachOfRules } from "../../harness/tool/rules.ts";
import type { ToolState } from "../../harness/tool/state.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import type { Tool } from "../../harness/tool/tool.ts";
import { missingPermission } from "../../harness/tool/tool.ts";
import { runContextOf } from "../../run/context.ts";
import type { Event } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import type { Run } from "../../run/tree.ts";
import { isWithin } from "../../run/tree.ts";
import type { Caller } from "../../task/access.ts";
import type { Quota, Retest } from "../../task/hooks.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import type { Timeline } from "../../task/journal/timeline.ts";
import { isRealWork } from "../../task/outbox/sink.ts";
import { pinnedIn, walk } from "../../task/views/replay.ts";
import { required } from "../../util/assert.ts";
import { ok, unlessEmpty } from "../../util/json.ts";
import { type Fate, type Retested, stricter } from "./report.ts";

type Judged = Pick<Retested, "now" | "reason" | "quotas" | "amount">;
/** A write whose run has not ended. It has no `judged` while its rules wait for an earlier call. */
type Write = Omit<Retested, keyof Judged> & { judged?: Judged };

interface Trial {
  journal: JournalReader;
  config: Config;
  sum?: string;
  retests: Retest[];
  /** The features whose checks are not tried again. */
  others: readonly Feature[];
}

export function backtestTask(
  journal: JournalReader,
  _caller: Caller,
  { config: pinned, sum }: { config: Pinned; sum?: string },
): { calls: number; found: Retested[] } | undefined {
  if (!isRealWork(journal)) return undefined;
  const config = journal.compile(pinned);
  const retests = journal.features.flatMap(({ retest }) => retest?.(journal, config) ?? []);
  const trial = {
    journal,
    config,
    sum,
    retests,
    others: journal.features.filter(({ retest }) => !retest),
  };
  const found: Retested[] = [];
  const writes = new Map<string, Write>();

  for (const [event, task] of walk(journal)) {
    for (const { seq, wasRefused, refusal } of retests.flatMap(
      ({ see }) => see?.(event, task) ?? [],
    )) {
      const [was, now] = [wasRefused ? "refused" : "sent", refusal ? "refused" : "sent"] as const;
      if (was !== now)
        found.push({
          task: task.state.id,
          seq,
          at: event.at,
          was,
          now,
          reason: refusal ?? "No guard refuses it.",
        });
    }
    const run = task.tree?.runs.get(event.path ?? "");
    if (run?.spec.kind === "tool") follow(event, run, task, writes, trial);
  }

  for (const { judged, ...write } of writes.values())
    if (judged && (judged.now !== write.was || judged.quotas?.length))
      found.push({ ...write, ...judged });
  return { calls: writes.size, found };
}

/** What became of a call at this event, if the event is one at which its checks were decided. */
function fateAt(event: Event): Fate | undefined {
  if (event.type === "ask.opened" && event.ask.kind === "approval") return "asked";
  if (event.type === "tool.started") return "sent";
  const isRefusal =
    event.type === "run.ended" && ["forbidden", "schema"].includes(event.reason?.code ?? "");
  return isRefusal ? "refused" : undefined;
}

function follow(
  event: Event,
  run: Run,
  task: Timeline,
  writes: Map<string, Write>,
  trial: Trial,
): void {
  const state = required(toolStateOf(run), "the state of a call");
  const key = `${event.turn} ${run.path}`;
  const { tool } = state.spec;
  const pinned = pinnedIn(task, trial.journal);
  const original = pinned.catalog[tool];
  if (!original || original.effect === "read") return;

  const fate = fateAt(event);
  if (fate && !writes.has(key))
    writes.set(key, { task: task.state.id, seq: event.seq, at: event.at, tool, was: fate });
  const write = writes.get(key);
  if (!write) return;
  if (event.type === "run.ended" && state.attempts > 0)
    write.hasFailed = event.status !== "done" || undefined;
  if (fate === "sent") {
    write.approvedBy = state.approved.at(-1)?.for;
    // A cap counts from when its call was sent, which may be long after it was asked about.
    if (state.attempts === 0) write.at = event.at;
  }
  if (event.type === "run.ended" && event.status === "done" && state.spec.undoes)
    giveBack(`${event.turn} ${state.spec.undoes}`, writes);
  if (!fate) return;
  // Arguments that staff changed are the ones that were sent, and that counted against the caps.
  if (!write.judged || (fate === "sent" && state.isEdited)) {
    const contextUnder = (config: Config): HarnessContext => {
      const turn = task.context(config, event.at);
      return { ...runContextOf(run, turn), ...turn };
    };
    const floor = floorOf(state, original, { ...contextUnder(pinned), features: trial.others });
    const judged = judge(state, floor, fate === "asked", contextUnder(trial.config), trial);
    const first = write.judged;
    write.judged =
      first && judged && stricter(first.now, judged.now) === first.now
        ? { ...judged, now: first.now, reason: first.reason }
        : judged;
  }
}

/** A write that has been undone counts against no cap. */
function giveBack(undone: string, writes: Map<string, Write>): void {
  for (const [key, write] of writes) if (isWithin(key, undone)) write.hasFailed = true;
}

/** What the checks that are not tried again made of a call: its permissions and schema, repeats, and a judge. */
function floorOf(state: ToolState, tool: Tool, context: HarnessContext): Fate {
  if (state.spec.refusal) return "refused";
  const bare: Tool = {
    ...tool,
    require: undefined,
    askWhen: undefined,
    approval: "none",
    permissions: [],
  };
  const args = completeArguments(state.args, tool, context);
  const intent = authorise({ ...state, args }, bare, "", { ...context, first: true });
  if (typeof intent !== "object") return "sent";
  if ("end" in intent) return "refused";
  return "ask" in intent ? "asked" : "sent";
}

/** An ask may open before the earlier calls of its round have ended. With `mayWait`, a rule that needs those is tried later. */
function judge(
  state: ToolState,
  floor: Fate,
  mayWait: boolean,
  context: HarnessContext,
  { retests, sum }: Trial,
): Judged | undefined {
  const tool = context.config.catalog[state.spec.tool];
  const args = context.read(tool ? completeArguments(state.args, tool, context) : state.args);
  const summed = sum === undefined ? undefined : evaluate(sum, { args });
  const amount = summed?.ok && typeof summed.value === "number" ? summed.value : undefined;
  const refused = (reason: string): Judged => ({ now: "refused", reason, amount });
  if (!tool) return refused("The config does not have this tool.");
  const missing = missingPermission(tool, context.user);
  if (missing) return refused(`It needs the permission "${missing}".`);

  const call: Call = { tool, args, state: { ...state, approved: [] }, isDue: true };
  const breach = breachOfRules(tool, args, context);
  if (breach !== undefined && mayWait && !context.first) return undefined;
  if (typeof breach === "string") return refused(breach);
  const quotas: Quota[] = [];
  for (const retest of retests) {
    const result = retest.call?.(call, context) ?? ok([]);
    if (!result.ok) return refused(result.message);
    quotas.push(...result.value);
  }

  const isAsked = approvalCheck.next(call, context) !== "pass";
  const own = isAsked ? "asked" : "sent";
  const now = stricter(floor, own);
  const reasons = {
    sent: "No rule stops it.",
    asked: tool.askWhen ? `Its askWhen holds: ${tool.askWhen}` : "The tool needs an approval.",
  };
  const reason =
    now === own
      ? reasons[own]
      : "A check that is not tried again, such as a judge, stopped it then.";
  return { now, reason, amount, quotas: unlessEmpty(quotas) };
}
