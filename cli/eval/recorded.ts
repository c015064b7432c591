import { eventsOfType, type ShownEvent } from "../../src/api/event.ts";
import { literal } from "../../src/expr/template.ts";
import type { ShownCall } from "../../src/task/views/calls.ts";
import { required } from "../../src/util/assert.ts";
import { canonical } from "../../src/util/json.ts";
import { brief } from "../output.ts";
import { observe } from "./observed.ts";

/** A task's events as a case, which expects what the task did and stubs its tools with what they gave. */
export function caseOf(events: ShownEvent[]): object {
  const { agent, user } = required(eventsOfType(events, "task.created")[0], "a task's first event");
  const {
    input = null,
    permissions,
    claims,
  } = required(eventsOfType(events, "input.received")[0], "a task's first input");
  const remote = observe(events).calls.filter(({ isRemote }) => isRemote);

  const turns = [...Map.groupBy(events, ({ turn }) => turn)].flatMap(([turn, own]) => {
    if (turn === 0) return [];
    const { calls, path } = observe(own);
    const [started] = eventsOfType(own, "turn.started");
    const [ended] = eventsOfType(own, "turn.ended");
    const answers = eventsOfType(own, "ask.answered").map(({ decision, value, note }) => ({
      decision,
      value,
      note,
    }));
    const expect = {
      status: ended?.status ?? "waiting",
      equals: ended?.status === "done" ? ended.output : undefined,
      tools: unlessEmpty(calls.map(({ tool }) => tool)),
      path: unlessEmpty(path),
    };
    return { input: started?.input, answers: unlessEmpty(answers), expect };
  });

  return {
    name: brief(input),
    agent,
    user: user === "admin" ? undefined : user,
    permissions: unlessEmpty(permissions),
    claims: unlessEmpty(claims),
    stubs: unlessEmpty(
      Object.fromEntries(
        [...Map.groupBy(remote, ({ tool }) => tool)].map(([tool, calls]) => [tool, stubOf(calls)]),
      ),
    ),
    turns,
  };
}

const unlessEmpty = <T>(value: T): T | undefined =>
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
