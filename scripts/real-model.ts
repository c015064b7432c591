// Has a real model play the shop's clerk in workerd, and prints what it did with each message.

import { parseArgs } from "node:util";
import { ADMIN_KEY, startWorker } from "../test/support/server.ts";

const USAGE = `Usage: npm run try:model -- --url URL --model NAME

Sends the shop's clerk five messages as the customer ann, each in a new task, and approves any
refund. Exits with 1 if no tool call succeeded. It does not grade the answers.

  --url URL     an OpenAI-compatible server, such as http://127.0.0.1:8080/v1
  --model NAME  the model's name on that server
  --help        this text

MODEL_KEY in the environment is sent as the API key.`;

const MESSAGES = [
  "What is the status of my order A-1002?",
  "Is the kettle in stock?",
  "How many days do I have to return an item?",
  "What is the status of order B-2001?",
  "Please refund my order A-1001.",
];

type Client = Awaited<ReturnType<typeof startWorker>>["admin"];
type Reason = { code: string; message: string };
type Task = {
  id: string;
  status: string;
  output: unknown;
  reason: Reason | null;
  asks: { kind: string; message: string }[];
};
type Event = {
  type: string;
  path?: string;
  run?: { kind: string; input: unknown };
  tool?: string;
  ok?: boolean;
  result?: unknown;
  reason?: Reason;
};
type Call = { tool: string; args: unknown; ok: boolean; outcome: string };

const { url, model } = readOptions();
const worker = await startWorker({
  secrets: {
    TROIKA_ADMIN_KEY: ADMIN_KEY,
    MODEL_URL: url,
    MODEL_NAME: model,
    // Always set, so that a key in .dev.vars never goes to another server.
    MODEL_KEY: process.env.MODEL_KEY ?? "none",
  },
});
try {
  const ann = await worker.admin.as("ann");
  const calls: Call[] = [];
  for (const message of MESSAGES) calls.push(...(await tryMessage(message, ann, worker.admin)));
  const succeeded = calls.filter((call) => call.ok).length;
  console.log(`\n${succeeded} of ${calls.length} tool calls succeeded.`);
  if (succeeded === 0) process.exitCode = 1;
} finally {
  await worker.close();
}

function readOptions(): { url: string; model: string } {
  const { url, model, help } = parseArgs({
    options: { url: { type: "string" }, model: { type: "string" }, help: { type: "boolean" } },
  }).values;
  if (help) {
    console.log(USAGE);
    process.exit(0);
  }
  if (!url || !model) refuse("Both --url and --model are needed.");
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) refuse(`${url} is not an HTTP(S) URL.`);
  return { url, model };
}

function refuse(problem: string): never {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

async function tryMessage(message: string, customer: Client, staff: Client): Promise<Call[]> {
  console.log(`\n> ${message}`);
  const { task, approvals } = await settle(await customer.start("clerk", message), staff);
  const calls = callsIn((await staff.ok("GET", `/v1/tasks/${task.id}/events`)).events);
  for (const { tool, args, outcome } of calls) {
    console.log(`  call    ${tool} ${JSON.stringify(args)}\n          ${outcome}`);
  }
  if (approvals > 0) console.log(`  staff   approvals given: ${approvals}`);
  for (const ask of task.asks) console.log(`  ask     ${ask.kind}: ${JSON.stringify(ask.message)}`);
  console.log(`  status  ${task.status}${task.reason ? ` (${describe(task.reason)})` : ""}`);
  console.log(`  answer  ${JSON.stringify(task.output)}`);
  return calls;
}

/** Gives every approval, until the task ends or waits for something else, such as a hand-off. */
async function settle(started: Task, staff: Client): Promise<{ task: Task; approvals: number }> {
  let task = started;
  let approvals = 0;
  while (true) {
    if (task.status === "queued" || task.status === "running") {
      task = await staff.rest(task);
    } else if (task.asks[0]?.kind === "approval") {
      task = await staff.answer(task, "approve");
      approvals += 1;
    } else {
      return { task, approvals };
    }
  }
}

/** Arguments are read from the start of the run, since a refused call has no `tool.started`. */
function callsIn(events: Event[]): Call[] {
  const at = (path: Event["path"], type: string): Event | undefined =>
    events.find((event) => event.path === path && event.type === type);
  return events
    .filter((event) => event.type === "tool.finished")
    .map(({ path, tool = "", ok = false, result, reason }) => {
      const failure = at(path, "tool.started") ? "failed" : "refused";
      return {
        tool,
        args: at(path, "run.started")?.run?.input,
        ok,
        outcome: reason ? `${failure} (${describe(reason)})` : `ok ${JSON.stringify(result)}`,
      };
    });
}

function describe({ code, message }: Reason): string {
  return `${code}: ${message}`;
}
