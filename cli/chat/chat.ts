import type { ShownAsk } from "../../src/api/ask.ts";
import type { ShownMessage } from "../../src/api/message.ts";
import { textOfNotice } from "../../src/api/notices.ts";
import { isAtRest } from "../../src/api/status.ts";
import type { Summary } from "../../src/api/task.ts";
import type { Json } from "../../src/util/json.ts";
import type { Client } from "../client.ts";
import { EXIT, note, orFail } from "../output.ts";
import { decisionIn, valueIn } from "./lines.ts";
import { Transcript } from "./transcript.ts";

export type AgentCard = { name: string; public: boolean; input?: Json };

/** Messages are sent as the user. Asks are answered by whoever holds the key. */
export class Chat {
  readonly #client: Client;
  readonly #agent: AgentCard;
  readonly #user: string | undefined;
  readonly #transcript = new Transcript();
  #taskId: string | undefined;
  #seq = 0;
  #mayStop = false;

  constructor(client: Client, agent: AgentCard, user: string | undefined) {
    this.#client = client;
    this.#agent = agent;
    this.#user = user;
  }

  /** Goes on with a task, and prints what its user has been told since they last wrote. */
  async resume({ id, seq, asks, notice }: Summary): Promise<void> {
    this.#taskId = id;
    this.#seq = seq;
    type Page = { messages: ShownMessage[] };
    const { messages } = orFail(await this.#client.request<Page>("GET", `tasks/${id}/messages`));
    const replies = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
    // An open question and a refusal are messages too, and `follow` prints those.
    const toCome = [asks[0]?.message, textOfNotice(notice)];
    for (const reply of replies) {
      if (!toCome.includes(reply.content)) this.#transcript.showMessage(reply);
    }
  }

  async say(line: string): Promise<void> {
    this.#transcript.noteSent(line);
    const input = valueIn(line, this.#agent.input);
    if (this.#taskId) return this.#post(`tasks/${this.#taskId}/messages`, { input }, this.#user);
    await this.#post("tasks", { agent: this.#agent.name, input }, this.#user);
    if (this.#taskId) note(`Task ${this.#taskId}`);
  }

  async answer(ask: ShownAsk, line: string): Promise<void> {
    this.#transcript.noteSent(line);
    const decision = decisionIn(line, ask);
    if (decision.ok) await this.#post(`tasks/${this.#taskId}/asks/${ask.id}`, decision.value);
    else note(decision.message);
  }

  /** Stops the work that is being followed. Returns false if there is none, or it has been stopped already. */
  stop(): boolean {
    if (!this.#mayStop) return false;
    this.#mayStop = false;
    this.#client
      .request("POST", `tasks/${this.#taskId}/stop`, { user: this.#user })
      .then((stopped) => stopped.ok || note(stopped.message));
    return true;
  }

  /** Prints what happens until the task rests. Returns the asks that are then open. */
  async follow(): Promise<ShownAsk[]> {
    if (!this.#taskId) return [];
    this.#mayStop = true;
    for await (const event of this.#client.events(this.#taskId, this.#seq)) {
      if ("seq" in event) {
        this.#seq = event.seq;
        this.#transcript.showEvent(event);
      } else this.#transcript.showText(event);
    }
    const task = orFail(await this.#client.request<Summary>("GET", `tasks/${this.#taskId}`));
    if (!isAtRest(task.status)) return this.follow();
    this.#mayStop = false;
    this.#transcript.showStanding(task);
    return task.asks;
  }

  /** Resolves once there is more to follow, which is never before the first message. */
  news(signal: AbortSignal): Promise<void> {
    if (!this.#taskId) return new Promise(() => {});
    return this.#client.news(this.#taskId, this.#seq, signal);
  }

  /** A refusal is shown, and the chat goes on. */
  async #post(path: string, body: object, user?: string): Promise<void> {
    const sent = await this.#client.request<Summary>("POST", path, { body, user });
    if (sent.ok) this.#taskId = sent.value.id;
    else note(sent.message);
    process.exitCode = sent.ok ? 0 : EXIT.failed;
  }
}
