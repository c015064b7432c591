import type { Command } from "commander";
import type { ShownAsk } from "../../src/api/ask.ts";
import type { Summary } from "../../src/api/task.ts";
import { suggest } from "../../src/expr/checker.ts";
import { type AgentCard, Chat } from "../chat/chat.ts";
import { Terminal } from "../chat/terminal.ts";
import { type Connection, connect, withConnection } from "../client.ts";
import { fail, orFail } from "../output.ts";

interface Options extends Connection {
  user?: string;
  task?: string;
}

export function addCommand(program: Command): void {
  withConnection(program.command("chat"))
    .description(
      "talk to an agent, and answer its asks. Ctrl+C stops an answer. Ctrl+D leaves, and the task goes on",
    )
    .argument("[agent]", "an agent or a graph (default: the first public one)")
    .option("--user <id>", "speak as this user")
    .option("--task <id>", "go on with this task")
    .action(chat);
}

async function chat(named: string | undefined, options: Options): Promise<void> {
  const client = connect(options);
  const { agents } = orFail(await client.request<{ agents: AgentCard[] }>("GET", "agents"));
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
  const chat = new Chat(client, agent, options.user);
  if (task) await chat.resume(task);
  const terminal = new Terminal(() => chat.stop() || process.exit(130));
  await converse(chat, terminal).finally(() => terminal.close());
  // Node stays until each socket's other end has closed too, which can take ten seconds.
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

/** Staff may write at any time, so the task is followed again whenever it has news, even at the prompt. */
async function converse(chat: Chat, terminal: Terminal): Promise<void> {
  let open: ShownAsk | undefined;
  for (;;) {
    const [ask] = await chat.follow();
    // Half an answer to one ask must not pass for the answer to the next.
    if (open && ask?.id !== open.id) terminal.discardTyped();
    open = ask;

    const aborter = new AbortController();
    const news = chat.news(aborter.signal);
    const line = await terminal.read(ask ? "? " : "> ", news).finally(() => aborter.abort());
    if (line === "ended") return;
    if (line !== "interrupted") await (ask ? chat.answer(ask, line.text) : chat.say(line.text));
  }
}
