import { createInterface } from "node:readline";
import type { Command } from "commander";
import type { ShownAsk } from "../../src/api/ask.ts";
import { isAtRest } from "../../src/api/status.ts";
import type { Summary } from "../../src/api/task.ts";
import { suggest } from "../../src/expr/checker.ts";
import { error, isObject, type Json, ok, parseJson, type Result } from "../../src/util/json.ts";
import { textOf } from "../../src/util/text.ts";
import { type Client, type Connection, connect, withConnection } from "../client.ts";
import { EXIT, fail, note, orFail, print, write } from "../output.ts";

interface Options extends Connection {
  user?: string;
  task?: string;
}

type Card = { name: string; public: boolean; input?: Json };

/** Gives the next line that is not blank, or nothing at the end of the input. */
type Ask = (prompt: string) => Promise<string | undefined>;

export function chatCommand(program: Command): void {
  withConnection(program.command("chat"))
    .description("talk to an agent, and answer its asks. Ctrl+D leaves, and the task goes on")
    .argument("[agent]", "an agent or a graph (default: the first public one)")
    .option("--user <id>", "speak as this user")
    .option("--task <id>", "go on with this task")
    .action(chat);
}

async function chat(named: string | undefined, options: Options): Promise<void> {
  const client = connect(options);
  const { agents } = orFail(await client.request<{ agents: Card[] }>("GET", "agents"));
  const path = `tasks/${encodeURIComponent(options.task ?? "")}`;
  const task = options.task ? orFail(await client.request<Summary>("GET", path)) : undefined;
  if (task && named && named !== task.agent) fail(`That task is with ${task.agent}, not ${named}.`);
  const name =
    task?.agent ?? named ?? (agents.find((each) => each.public) ?? agents[0])?.name ?? "";
  const agent =
    agents.find((each) => each.name === name) ??
    fail(
      `There is no agent "${name}".${suggest(
        name,
        agents.map((each) => each.name),
      )}`,
    );
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  terminal.on("SIGINT", () => process.exit(130));
  const ask: Ask = async (prompt) => {
    if (process.stdin.isTTY) {
      terminal.setPrompt(prompt);
      terminal.prompt();
    }
    const { value, done } = await lines.next();
    return done ? undefined : value.trim() || ask(prompt);
  };
  await converse(new Chat(client, agent, options.user, task), ask).finally(() => terminal.close());
}

async function converse(chat: Chat, ask: Ask): Promise<void> {
  for (;;) {
    const [open] = await chat.follow();
    if (open) describe(open);
    const line = await ask(open ? "? " : "> ");
    if (line === undefined) return;
    await (open ? chat.answer(open, line) : chat.say(line));
  }
}

function describe({ kind, for: whom, message, data, decisions }: ShownAsk): void {
  print(kind === "question" && whom === "user" ? message : `[${kind}, for ${whom}] ${message}`);
  if (data && whom === "staff") print(textOf(data));
  if (kind !== "question") note(`Type ${decisions.join(" or ")}.`);
}

/** A line is sent as JSON if it is that, and is an object or a list, or is wanted as other than text. */
function valueIn(line: string, schema: Json | undefined): Json {
  const parsed = parseJson(line);
  const wantsJson = isObject(schema) ? schema.type !== "string" : /^[[{]/.test(line);
  return parsed.ok && wantsJson ? parsed.value : line;
}

/** What follows a decision is its value if it takes one, so that a slip in it cannot pass for a note. */
function decisionIn(line: string, { kind, schema }: ShownAsk): Result<object> {
  if (kind === "question") return ok({ decision: "reply", value: valueIn(line, schema) });
  const [, word = "", rest] = /^(\S+)\s*(.+)?/.exec(line) ?? [];
  const decision = word.toLowerCase();
  if (!rest || !["approve", "happened"].includes(decision)) return ok({ decision, note: rest });
  const value = parseJson(rest);
  return value.ok
    ? ok({ decision, value: value.value })
    : error(`That is not JSON: ${value.message}`);
}

/** Messages are sent as the user. Asks are answered by whoever holds the key. */
class Chat {
  readonly #client: Client;
  readonly #agent: Card;
  readonly #user: string | undefined;
  #taskId: string | undefined;
  #seq: number;

  constructor(client: Client, agent: Card, user: string | undefined, task?: Summary) {
    this.#client = client;
    this.#agent = agent;
    this.#user = user;
    this.#taskId = task?.id;
    this.#seq = task?.seq ?? 0;
  }

  async say(line: string): Promise<void> {
    const input = valueIn(line, this.#agent.input);
    if (this.#taskId) return this.#post(`tasks/${this.#taskId}/messages`, { input }, this.#user);
    await this.#post("tasks", { agent: this.#agent.name, input }, this.#user);
    if (this.#taskId) note(`Task ${this.#taskId}`);
  }

  async answer(ask: ShownAsk, line: string): Promise<void> {
    const decision = decisionIn(line, ask);
    if (decision.ok) await this.#post(`tasks/${this.#taskId}/asks/${ask.id}`, decision.value);
    else note(decision.message);
  }

  /** Prints what happens until the task rests. Returns the asks that are then open. */
  async follow(): Promise<ShownAsk[]> {
    if (!this.#taskId) return [];
    let live = "";
    let said: unknown;
    for await (const event of this.#client.events(this.#taskId, this.#seq)) {
      if (!("seq" in event)) {
        const piece = event.type === "text.delta" ? event.text : " […]\n";
        live = event.type === "text.delta" ? live + piece : "";
        write(piece);
        continue;
      }
      this.#seq = event.seq;
      if (event.type === "model.finished" && event.text !== undefined) {
        print(event.text.slice(live.length));
        [said, live] = [event.text, ""];
      }
      if (event.type === "tool.started") note(`· ${event.tool}`);
      if (event.type !== "turn.ended") continue;
      const { status, output, reason } = event;
      if (status !== "done") note(`The turn ended as ${status}. ${reason?.message ?? ""}`);
      else if (output !== said) print(textOf(output));
      process.exitCode = status === "done" ? 0 : EXIT.failed;
      said = undefined;
    }
    const task = orFail(await this.#client.request<Summary>("GET", `tasks/${this.#taskId}`));
    if (!isAtRest(task.status)) return this.follow();
    if (/waiting|paused/.test(task.status) && task.asks.length === 0) {
      note(`It is ${task.status}. Come back with --task ${task.id}`);
    }
    return task.asks;
  }

  /** A refusal is shown, and the chat goes on. */
  async #post(path: string, body: object, user?: string): Promise<void> {
    const sent = await this.#client.request<Summary>("POST", path, { body, user });
    if (sent.ok) this.#taskId = sent.value.id;
    else note(sent.message);
    process.exitCode = sent.ok ? 0 : EXIT.failed;
  }
}
