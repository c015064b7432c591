import type { Summary } from "../../src/api/task.ts";
import type { Json, JsonObject } from "../../src/util/json.ts";
import { brief, orFail } from "../output.ts";
import { atRest, type Bench, deadlineOf } from "./bench.ts";
import type { Case, Turn } from "./cases.ts";
import { withStubs } from "./variants.ts";

/** The task on which one case is run. A method that cannot do its part returns why, as a miss. */
export class Session {
  /** The task as it was last seen. It is absent until a first message has been taken. */
  task: Summary | undefined;
  readonly #case: Case;
  readonly #config: JsonObject;
  readonly #bench: Bench;
  #deadline = 0;

  constructor(tried: Case, config: JsonObject, bench: Bench) {
    this.#case = tried;
    this.#config = config;
    this.#bench = bench;
  }

  async send(input: Json): Promise<string | undefined> {
    const { name, turns, stubs, ...who } = this.#case;
    this.#deadline = deadlineOf(this.#bench);
    const config = withStubs(this.#config, stubs);
    const refusal = await (this.task
      ? this.#post(`tasks/${this.task.id}/messages`, { input })
      : this.#post("trials", { ...who, input, config, metadata: { case: name } }));
    return refusal && `its input was not taken: ${refusal}`;
  }

  async reply(text: string): Promise<void> {
    orFail(
      await this.#bench.client.request("POST", `tasks/${this.task?.id}/replies`, {
        body: { text },
      }),
    );
  }

  /** Answers the task's oldest ask. */
  async answer(given: Turn["answers"][number]): Promise<string | undefined> {
    const { task } = this;
    const ask = task?.asks[0];
    if (!ask) return `it is ${task?.status}, with no ask for the answer "${given.decision}"`;
    const isReal = ask.tool && !this.#case.stubs?.[ask.tool];
    if (isReal && ["approve", "retry"].includes(given.decision) && !this.#bench.realWrites)
      return `${ask.tool} would really run. Stub it, or give --real-writes`;
    const refusal = await this.#post(`tasks/${task.id}/asks/${ask.id}`, given);
    return refusal && `to "${brief(ask.message)}": ${refusal}`;
  }

  /** Waits for the task to rest after a request, or returns the message with which it was refused. */
  async #post(path: string, body: object): Promise<string | undefined> {
    const sent = await this.#bench.client.request<Summary>("POST", path, { body });
    if (!sent.ok) return sent.message;
    this.task = await atRest(sent.value, this.#deadline, this.#bench);
    return undefined;
  }
}
