import { diffLines } from "diff";
import type { Config } from "../../config/schema.ts";
import type { Prompt } from "../../harness/model/prompt.ts";
import type { Event, EventBody } from "../../run/events.ts";
import type { Values } from "../../run/values.ts";
import { canonical } from "../../util/json.ts";
import { clip } from "../../util/text.ts";
import { expand } from "./events.ts";

/** The first place where the engine would now do something else. */
export interface Difference {
  seq: number;
  path: string;
  /** What was done, and what would be, each as a sentence. */
  recorded: string;
  replayed: string;
  /** Where a prompt changed: the lines that went (`-`) and came (`+`). */
  lines?: string[];
}

const MOST_LINES = 40;

export function differenceOf(
  event: Event,
  replayed: object | undefined,
  prompts: { recorded?: Prompt; replayed?: Prompt },
  values: Values,
): Difference {
  const place = { seq: event.seq, path: event.path ?? "" };
  const was = describe(event, values);
  const now = replayed ? describe(replayed as EventBody, values) : "It waits.";
  if (was !== now) return { ...place, recorded: was, replayed: now };
  if (!prompts.replayed) {
    const { seq, at, turn, decided, ...body } = event;
    const details = (each: object | undefined): string => clip(canonical(each), 1000);
    return {
      ...place,
      recorded: `${was} ${details(body)}`,
      replayed: `${now} ${details(replayed)}`,
    };
  }
  if (!prompts.recorded) {
    const cause =
      "Its request differs under the same config, so a tool or Troika itself has changed.";
    return { ...place, recorded: was, replayed: `${now} ${cause}` };
  }
  const lines = changedLines(textOfPrompt(prompts.recorded), textOfPrompt(prompts.replayed));
  if (lines.length === 0) {
    return {
      ...place,
      recorded: was,
      replayed: `${now} The prompt is the same, but the model's settings are not.`,
    };
  }
  const side = (sign: string, verb: string): string => {
    const own = lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(2));
    return own.length > 0 ? ` Its prompt ${verb}:\n${own.join("\n")}` : "";
  };
  return { ...place, recorded: was + side("-", "had"), replayed: now + side("+", "has"), lines };
}

/** A call may have the same arguments under two configs, and yet be sent or read differently. */
export function differenceInTool(event: Event, was: Config, now: Config): Difference | undefined {
  if (event.type !== "tool.started") return undefined;
  const [before = {}, after = {}] = [was, now].map(({ catalog }): Record<string, unknown> => {
    const { action, result } = catalog[event.tool] ?? {};
    return { ...(action && "send" in action && action.definition), result };
  });
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => canonical(before[key]) !== canonical(after[key]),
  );
  if (changed.length === 0) return undefined;
  const sentence = (settings: Record<string, unknown>): string => {
    const values = changed.map((key) => `${key} ${clip(canonical(settings[key] ?? null), 500)}`);
    return `It calls the tool "${event.tool}", which has ${values.join(" and ")}.`;
  };
  const { seq, path = "" } = event;
  return { seq, path, recorded: sentence(before), replayed: sentence(after) };
}

function describe(body: EventBody, values: Values): string {
  const show = (fields: object, key: string): string =>
    clip(JSON.stringify(expand(fields, values)[key] ?? null), 500);
  switch (body.type) {
    case "run.started":
      return `It starts the ${body.run.kind} "${body.run.name}".`;
    case "run.ended":
      if (body.reason)
        return `It ends as ${body.status} (${body.reason.code}): ${body.reason.message}`;
      return `It ends with ${show(body, "output")}.`;
    case "run.stopping":
      return `It stops: ${body.reason.message}`;
    case "ask.opened":
      return `It opens an ask (${body.ask.kind}) for ${body.ask.for}: ${clip(body.ask.message, 500)}`;
    case "model.started":
      return `It calls the model "${body.model}".`;
    case "tool.started":
      return `It calls the tool "${body.tool}" with ${show(body, "args")}.`;
    case "node.prepared":
      return `Its input is ${show(body, "input")}.`;
    case "answer.rejected":
      return `It sends the answer back: ${body.reason}`;
    default:
      return `It records ${body.type}.`;
  }
}

const textOfPrompt = ({ system, messages, tools }: Prompt): string =>
  [
    system,
    ...tools.map(
      ({ name, description, parameters }) =>
        `tool ${name}: ${description} ${canonical(parameters)}`,
    ),
    ...messages.map(({ role, content }) => `${role}: ${content}`),
    "",
  ].join("\n");

function changedLines(before: string, after: string, most = MOST_LINES): string[] {
  const changes = diffLines(before, after, { maxEditLength: 2000 });
  if (!changes) return ["- (most lines)", "+ (most lines)"];
  return changes
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .split("\n")
        .filter(Boolean)
        .map((line) => `${added ? "+" : "-"} ${clip(line, 500)}`),
    )
    .slice(0, most);
}
