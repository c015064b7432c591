import type { Card } from "../../conversation/message.ts";
import { extend } from "../../expr/expression.ts";
import { render } from "../../expr/template.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import type { Fact } from "../../run/events.ts";
import { lazily } from "../../run/values.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import type { Journal } from "./journal.ts";

/** The card for a fact that is about to be recorded, if that ends a call whose tool has a `show`. */
export function cardFor(fact: Fact, path: string | undefined, journal: Journal): Card | undefined {
  if (fact.type !== "run.ended" || fact.kind !== "tool" || fact.status !== "done") return undefined;
  const show = journal.config.catalog[fact.name]?.show;
  const run = show === undefined ? undefined : journal.tree?.runs.get(path ?? "");
  const call = run && toolStateOf(run);
  if (show === undefined || !call || call.spec.verifying) return undefined;

  const { values } = journal;
  const own = lazily({}, Object.entries({ args: call.args, result: fact.output }), values);
  const data = render(show, extend(journal.contextAt(journal.now()).scope, own));
  if (!data.ok || data.value === null || jsonBytes(data.value) > LIMITS.cardBytes) return undefined;
  return { tool: fact.name, data: values.keep(data.value) };
}
