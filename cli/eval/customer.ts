import type { ShownMessage } from "../../src/api/message.ts";
import type { Summary } from "../../src/api/task.ts";
import { literal } from "../../src/expr/template.ts";
import { ok, type Result } from "../../src/util/json.ts";
import { textOf } from "../../src/util/text.ts";
import { orFail } from "../output.ts";
import { askModel, type Bench } from "./bench.ts";
import type { Customer } from "./cases.ts";

const END = "[END]";

export type Line = { from: "customer" | "agent"; text: string };

/** The conversation as its customer sees it: with no calls or notes, and with what they are asked. */
export async function conversationOf(task: Summary, { client }: Bench): Promise<Line[]> {
  const read = client.request<{ messages: ShownMessage[] }>("GET", `tasks/${task.id}/messages`);
  const lines = orFail(await read)
    .messages.filter(({ note }) => !note)
    .map(
      ({ role, content }): Line => ({
        from: role === "user" ? "customer" : "agent",
        text: content,
      }),
    );
  const ask = task.asks.find((each) => each.for === "user");
  if (ask?.kind === "approval")
    lines.push({ from: "agent", text: `${ask.message} To confirm, reply with only "yes".` });
  return lines;
}

/** Has the model write the customer's next message. `text` is empty if they leave without a word. */
export async function nextMessage(
  { model, goal }: Customer,
  conversation: Line[],
  bench: Bench,
): Promise<Result<{ text: string; isLast: boolean }>> {
  const instructions = [
    `You are a customer who is writing to a company's support agent. Your goal: ${literal(goal)}`,
    "Write only your next message, in one or two sentences. Give details when you are asked for them, and invent none.",
    `Once your goal is met, or clearly cannot be, write only ${END}`,
  ].join("\n\n");
  const input =
    conversation.length > 0
      ? `The conversation so far:\n${JSON.stringify(conversation)}\n\nWrite your next message.`
      : "Write your first message.";
  const said = await askModel("customer", { model, instructions }, input, bench);
  if (!said.ok) return said;
  const [text = "", ...after] = textOf(said.value).split(END);
  return ok({ text: text.trim(), isLast: after.length > 0 });
}
