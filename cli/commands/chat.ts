import { createInterface } from "node:readline";
import type { Command } from "commander";
import { isObject, type Json, parseJson } from "../../src/run/json.ts";
import { textOf } from "../../src/run/text.ts";
import type { ShownAsk, Summary } from "../../src/task/views/summary.ts";
import { type Client, type Connection, connect, withConnection } from "../client.ts";
import { EXIT, fail, note, orFail, print, write } from "../output.ts";

interface Options extends Connection {
  user?: string;
  task?: string;
}

type Card = { name: string; public: boolean };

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
  const agent =
    named ??
    (agents.find((each) => each.public) ?? agents[0])?.name ??
    fail("There are no agents.");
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
  await converse(new Chat(client, agent, options), ask).finally(() => terminal.close());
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
  if (kind !== "question")
    note(`Type ${decisions.join(" or ")}. A note or a JSON value may follow.`);
}

/** A JSON object or list is sent as that, and anything else as text. */
function valueIn(line: string): Json {
  const parsed = parseJson(line);
  return parsed.ok && (isObject(parsed.value) || Array.isArray(parsed.value)) ? parsed.value : line;
}

function decisionIn(line: string, { kind, schema }: ShownAsk): object {
  if (kind === "question") {
    const parsed = isObject(schema) && schema.type !== "string" ? parseJson(line) : undefined;
    return { decision: "reply", value: parsed?.ok ? parsed.value : line };
  }
  const [, decision, rest] = /^(\S+)\s*(.+)?/.exec(line) ?? [];
  const more = rest && valueIn(rest);
  return { decision, [typeof more === "string" ? "note" : "value"]: more };
}

/** Messages are sent as the user. Asks are answered by whoever holds the key. */
class Chat {
  readonly #client: Client;
  readonly #agent: string;
  readonly #user: string | undefined;
  #taskId: string | undefined;
  #seq = 0;

  constructor(client: Client, agent: string, { user, task }: Options) {
    this.#client = client;
    this.#agent = agent;
    this.#user = user;
    this.#taskId = task && encodeURIComponent(task);
  }

  async say(line: string): Promise<void> {
    const input = valueIn(line);
    if (this.#taskId) return this.#post(`tasks/${this.#taskId}/messages`, { input }, this.#user);
    const sending = { body: { agent: this.#agent, input }, user: this.#user };
    this.#taskId = orFail(await this.#client.request<Summary>("POST", "tasks", sending)).id;
    note(`Task ${this.#taskId}`);
  }

  answer(ask: ShownAsk, line: string): Promise<void> {
    return this.#post(`tasks/${this.#taskId}/asks/${ask.id}`, decisionIn(line, ask));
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
      if (event.type === "model.finished" && typeof event.text === "string") {
        print(event.text.slice(live.length));
        [said, live] = [event.text, ""];
      }
      if (event.type === "tool.started") note(`· ${event.tool}`);
      if (event.type !== "turn.ended") continue;
      const { status, output, reason } = event as unknown as Summary;
      if (status !== "done") note(`The turn is ${status}. ${reason?.message ?? ""}`);
      else if (output !== said) print(textOf(output));
      process.exitCode = status === "done" ? 0 : EXIT.failed;
      said = undefined;
    }
    const task = orFail(await this.#client.request<Summary>("GET", `tasks/${this.#taskId}`));
    if (task.status === "running" || task.status === "queued") return this.follow();
    if (/waiting|paused/.test(task.status) && task.asks.length === 0) {
      note(`It is ${task.status}. Come back with --task ${task.id}`);
    }
    return task.asks;
  }

  /** A refusal is shown, and the chat goes on. */
  async #post(path: string, body: object, user?: string): Promise<void> {
    const sent = await this.#client.request("POST", path, { body, user });
    if (sent.ok) return;
    note(sent.message);
    process.exitCode = EXIT.failed;
  }
}
