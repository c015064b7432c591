import { suggest } from "../../expr/checker.ts";
import { isRefusal } from "../../task/access.ts";
import { spanIdOf } from "../../task/driver/attempts.ts";
import { isObject, type Json, type JsonObject, mapValues } from "../../util/json.ts";
import { clip } from "../../util/text.ts";
import { copyResponse } from "../copy-response.ts";
import type { WireMessage } from "../prompts.ts";
import type { Rig } from "../rig.ts";
import type { TaskHandle } from "../task-handle.ts";
import type { ModelRequest } from "../world.ts";

/** A model replies with text, with calls, or with an HTTP error as a `Response`. */
export type Reply =
  string | { text?: string; calls?: { name: string; args?: unknown }[] } | Response;

/** What a model was sent. The messages are in the form of Chat Completions, whatever its API is. */
export interface Prompt {
  model: string;
  messages: WireMessage[];
  /** The names of the tools that it was offered. */
  tools: string[];
}

/** A script is the replies in their order, or a function that gives the reply to each prompt. */
export type Script = Reply[] | ((prompt: Prompt) => Reply | Promise<Reply>);

/** Replies for each model that has no script of its own. Unlike a script, it sees the whole request. */
type StandIn = (request: ModelRequest) => Promise<Reply>;

/** Gives every model of a config a script in place of its provider. */
export class ScriptedModels {
  readonly prompts: Prompt[] = [];
  readonly #rig: Rig;
  readonly #shared: Script;
  readonly #own: Record<string, Script>;
  readonly #standIn: StandIn | undefined;
  readonly #positions = new Map<Script, number>();
  /** The replies that each model run was given, by its `traceparent`, which all its attempts share. */
  readonly #given = new Map<string, { model: string; reply: Reply }[]>();

  constructor(rig: Rig, shared: Script = [], own: Record<string, Script> = {}, standIn?: StandIn) {
    this.#rig = rig;
    this.#shared = shared;
    this.#own = own;
    this.#standIn = standIn;
  }

  /** Points the document's models at their scripts, and drops what would need another provider. */
  install({ traces, ...document }: JsonObject): JsonObject {
    const names = Object.keys(document.models ?? {});
    const unknown = Object.keys(this.#own).find((name) => !names.includes(name));
    if (unknown) throw new Error(`The config has no model "${unknown}".${suggest(unknown, names)}`);
    const { hosts } = document;
    return {
      ...document,
      ...(Array.isArray(hosts) && { hosts: [...hosts, new URL(this.#rig.origin).host] }),
      models: eachOf(document.models, ({ apiKey, headers, dialect, params, ...model }, name) => ({
        ...model,
        ...this.#rig.model((request) => this.#replyTo(request, name)).toJSON(),
        api: "chat",
      })),
      knowledge: eachOf(document.knowledge, withoutEmbedding),
      agents: eachOf(document.agents, (agent) =>
        isObject(agent.context) ? { ...agent, context: withoutEmbedding(agent.context) } : agent,
      ),
    };
  }

  async #replyTo(request: ModelRequest, model: string): Promise<Reply> {
    const { messages, offered, headers } = request;
    const prompt = { model, messages, tools: offered.map(String) };
    this.prompts.push(prompt);
    if (this.#standIn && !this.#own[model]) return this.#standIn(request);
    const traceparent = headers.get("traceparent") ?? "";
    const given = this.#given.get(traceparent) ?? [];
    this.#given.set(traceparent, given);
    // A reply that a crash kept out of the journal is given again, but a retry gets the script's next.
    const position = given.length > 0 ? await recordedAttempts(this.#rig, traceparent) : 0;
    const lost = given[position];
    const reply = lost?.model === model ? lost.reply : await this.#next(prompt);
    given[position] = { model, reply };
    // A body can be read only once, and one script may serve several deployments.
    return reply instanceof Response ? copyResponse(reply) : reply;
  }

  async #next(prompt: Prompt): Promise<Reply> {
    const script = this.#own[prompt.model] ?? this.#shared;
    if (!Array.isArray(script)) return (await script(prompt)) ?? noReply(prompt, "gave no reply");
    const position = this.#positions.get(script) ?? 0;
    this.#positions.set(script, position + 1);
    return script[position] ?? noReply(prompt, `has no reply ${position + 1}`);
  }
}

/** Finds the task that sent a request. */
export async function senderOf(
  { tasks }: Rig,
  traceparent: string,
): Promise<TaskHandle | undefined> {
  const [, traceId] = traceparent.split("-");
  for (const task of tasks.toReversed()) {
    const summary = await task.view();
    if (!isRefusal(summary) && summary.traceId === traceId) return task;
  }
  return undefined;
}

/** How many attempts of one model run have their end in the journal. */
async function recordedAttempts(rig: Rig, traceparent: string): Promise<number> {
  const task = await senderOf(rig, traceparent);
  if (!task) return 0;
  const spanId = traceparent.split("-")[2];
  const finished = await task.events("model.finished");
  return finished.filter(({ turn, path }) => spanIdOf(task.id, turn, path) === spanId).length;
}

function noReply({ model, messages }: Prompt, problem: string): never {
  const last = clip(JSON.stringify(messages.at(-1)), 500);
  throw new Error(`The script of the model "${model}" ${problem}. It was last told: ${last}`);
}

const withoutEmbedding = ({ embedding, ...settings }: JsonObject): JsonObject => settings;

const eachOf = (
  section: Json | undefined,
  change: (entry: JsonObject, name: string) => JsonObject,
): JsonObject => mapValues((section ?? {}) as Record<string, JsonObject>, change);
