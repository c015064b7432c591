import { type Act, Conversation } from "./conversation.ts";
import { ADMIN } from "./people.ts";
import type { Simulation } from "./simulation.ts";

/** Follows every task through the API, so that its story outlives its deletion. */
export class TaskRecord {
  readonly #sim: Simulation;
  readonly #conversations = new Map<string, Conversation>();
  readonly #writesSeen = new Map<string, number>();

  constructor(sim: Simulation) {
    this.#sim = sim;
  }

  get all(): Conversation[] {
    return [...this.#conversations.values()];
  }

  get stored(): Conversation[] {
    return this.all.filter(({ goneAt }) => goneAt === undefined);
  }

  get(id: string): Conversation | undefined {
    return this.#conversations.get(id);
  }

  /** Tasks are found by their objects, so one whose start was never answered is followed too. */
  async catchUp(): Promise<void> {
    for (const { name, writes } of this.#sim.platform.objects.Task.values()) {
      if (writes === (this.#writesSeen.get(name) ?? 0)) continue;
      if (await this.#read(name)) this.#writesSeen.set(name, writes);
    }
  }

  /** Makes a request, and notes it as an act on these tasks unless it was refused. */
  async act(tasks: Conversation[], act: Pick<Act, "kind" | "by">, request: () => Promise<object>) {
    const seenBefore = tasks.map(({ seq }) => seq);
    const answer = await request();
    await this.catchUp();
    // A deletion that must wait is answered with 409, but has cancelled the turn by then.
    const mayHaveActed = !answer.isRefused || (act.kind === "delete" && answer.status === 409);
    if (!mayHaveActed) return answer;
    for (const [index, task] of tasks.entries()) {
      const seenAfter = answer.body?.id === task.id ? answer.body.seq : task.seq;
      task.acts.push({ ...act, seenBefore: seenBefore[index], seenAfter, isCertain: answer.ok });
    }
    return answer;
  }

  /** Returns whether the API gave a clear answer. */
  async #read(id: string): Promise<boolean> {
    const { api, clock, customers } = this.#sim;
    if (!this.#conversations.has(id)) {
      const { ok, status, body } = await api.get(ADMIN, `/tasks/${id}`);
      if (!ok) return status === 404;
      const sender = this.#sim.channels.correspondents.find(
        ({ contact, id }) => contact === body.contact && !id,
      );
      if (sender) customers.push(Object.assign(sender, { id: body.user }));
      const customer = customers.find((each) => each.id === body.user);
      this.#conversations.set(id, new Conversation(body, customer));
    }
    const task = this.#conversations.get(id);
    if (task.goneAt !== undefined) return true;
    const { ok, status, body } = await api.get(ADMIN, `/tasks/${id}/events?after=${task.seq}`);
    if (ok) task.events.push(...body.events);
    const claim = ok && body.events.find(({ type }) => type === "task.claimed");
    if (claim) task.customer = customers.find((each) => each.id === claim.by);
    if (status === 404) task.goneAt = clock.time;
    return ok || status === 404;
  }
}
