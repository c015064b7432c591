import type { Card } from "../../conversation/message.ts";
import { render } from "../../expr/template.ts";
import { toolScope } from "../../harness/tool/scope.ts";
import { toolStateOf } from "../../harness/tool/state.ts";
import type { EventBody } from "../../run/events.ts";
import { lazily } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import { LIMITS } from "../../util/limits.ts";
import { jsonBytes } from "../../util/text.ts";
import type { Journal } from "./journal.ts";

/** The card for an event that is about to be recorded, if that ends a call whose tool has a `show`. */
export function cardFor(
  body: EventBody,
  path: string | undefined,
  journal: Journal,
): Card | undefined {
  if (body.type !== "run.ended" || body.kind !== "tool" || body.status !== "done") return undefined;
  const show = journal.config.catalog[body.name]?.show;
  const run =
    show === undefined ? undefined : journal.tree?.runs.get(required(path, "the path of a call"));
  const call = run && toolStateOf(run);
  if (show === undefined || !call || call.spec.verifying) return undefined;

  const { values } = journal;
  const own = lazily({}, Object.entries({ args: call.args, result: body.output }), values);
  const data = render(show, toolScope(own, journal.contextAt(journal.now())));
  if (!data.ok || data.value === null || jsonBytes(data.value) > LIMITS.cardBytes) return undefined;
  return { tool: body.name, data: values.keep(data.value) };
}
