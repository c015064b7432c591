import { literal } from "../../src/expr/template.ts";
import type { ShownCall } from "../../src/task/views/calls.ts";
import type { ShownEvent } from "../../src/task/views/events.ts";
import { canonical, type JsonObject } from "../../src/util/json.ts";
import { brief } from "../output.ts";
import { observe } from "./observed.ts";

/** A task's events as a case, which expects what the task did and stubs its tools with what they gave. */
export function caseOf(events: ShownEvent[]): object {
  const find = (type: string, among = events): ShownEvent | undefined =>
    among.find((event) => event.type === type);
  const { agent, user } = find("task.created") as ShownEvent;
  const { input, permissions, claims } = find("input.received") as ShownEvent;
  const remote = observe(events).calls.filter(({ isRemote }) => isRemote);

  const turns = [...Map.groupBy(events, ({ turn }) => turn)].flatMap(([turn, own]) => {
    if (turn === 0) return [];
    const { calls, path } = observe(own);
    const ended = find("turn.ended", own);
    const answers = own.flatMap(({ type, decision, value, note }) =>
      type === "ask.answered" ? { decision, value, note } : [],
    );
    const expect = {
      status: ended?.status ?? "waiting",
      equals: ended?.status === "done" ? ended.output : undefined,
      tools: unlessEmpty(calls.map(({ tool }) => tool)),
      path: unlessEmpty(path),
    };
    return { input: find("turn.started", own)?.input, answers: unlessEmpty(answers), expect };
  });

  return {
    name: brief(input),
    agent,
    user: user === "admin" ? undefined : user,
    permissions: unlessEmpty(permissions as string[]),
    claims: unlessEmpty(claims as JsonObject | undefined),
    stubs: unlessEmpty(
      Object.fromEntries(
        [...Map.groupBy(remote, ({ tool }) => tool)].map(([tool, calls]) => [tool, stubOf(calls)]),
      ),
    ),
    turns,
  };
}

const unlessEmpty = <T extends object | undefined>(value: T): T | undefined =>
  Object.keys(value ?? {}).length > 0 ? value : undefined;

/** Where a tool gave different results, its stub tells them apart by their arguments. */
function stubOf(calls: ShownCall[]): object {
  const [first, ...others] = calls.filter(({ ok }) => ok);
  if (!first) return { error: literal(calls[0]?.error ?? "It failed.") };
  const differing = others.filter(
    ({ args, result }) =>
      canonical(args) !== canonical(first.args) && canonical(result) !== canonical(first.result),
  );
  if (differing.length === 0) return { result: literal(first.result) };
  const choices = differing.map(
    ({ args, result }) => `args == ${JSON.stringify(args)} ? dyn(${JSON.stringify(result)}) : `,
  );
  return { result: `\${${choices.join("")}dyn(${JSON.stringify(first.result)})}` };
}
