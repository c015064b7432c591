import { DurableObject } from "cloudflare:workers";

/** The least that a durable agent can do: two calls and two rows a round. */
export class Floor extends DurableObject {
  async run({ origin, input, tool }) {
    const { sql } = this.ctx.storage;
    const post = (path, body) => fetch(origin + path, { method: "POST", body });
    const messages = [{ role: "user", content: input }];
    const keep = (message) => {
      messages.push(message);
      sql.exec("INSERT INTO log VALUES (?)", JSON.stringify(message));
    };
    sql.exec("CREATE TABLE log (message TEXT)");
    for (;;) {
      const request = { messages, tools: [{ type: "function", function: tool }] };
      const { message } = (await (await post("/chat/completions", JSON.stringify(request))).json())
        .choices[0];
      keep(message);
      const [call] = message.tool_calls ?? [];
      if (!call) return message.content;
      keep({
        role: "tool",
        tool_call_id: call.id,
        content: await (await post("/tool", call.function.arguments)).text(),
      });
    }
  }
}
