import type { Summary } from "../src/api/task.ts";
import type { Client } from "./client.ts";
import { isPassing, type Problem } from "./request.ts";
import type { Saved } from "./storage/saved.ts";
import { Retry } from "./timing.ts";

const POLL_MS = 30_000;
/** A chat that has been quiet for longer than this is looked at only as a page loads, or comes into view. */
const RECENT_MS = 7 * 86_400_000;

const isRecent = (at: string): boolean => Date.now() - Date.parse(at) < RECENT_MS;

/** A message's id ends with the `seq` of the event that added it. */
export const seqOfLastMessage = ({ lastMessage }: Summary): number =>
  Number(lastMessage?.id.split("-").at(-1) ?? 0);

/** The customer's chats. Only the open one has a socket, so replies in the others are found by asking. */
export class History {
  /** The latest first. It is absent until they have been listed. */
  tasks: Summary[] | undefined;
  problem: Problem | undefined;
  readonly #path: string;
  readonly #client: Client;
  readonly #saved: Saved;
  readonly #onChange: () => void;
  readonly #next: Retry;
  #readings = 0;

  constructor(agent: string, client: Client, saved: Saved, onChange: () => void) {
    this.#path = `tasks?${new URLSearchParams({ agent })}`;
    this.#client = client;
    this.#saved = saved;
    this.#onChange = onChange;
    this.#next = new Retry(() => document.hidden || this.refresh(), client.signal);
  }

  /** The chats, other than the open one, that end with a reply which the customer has not seen. */
  get unread(): Summary[] {
    return this.#others.filter((task) => {
      const { id, lastMessage } = task;
      if (!lastMessage || lastMessage.author === "user") return false;
      const seen = this.#saved.get(`seen ${id}`);
      if (seen !== undefined) return seqOfLastMessage(task) > seen;
      // It was held on another device, where the agent's replies were surely read as they came.
      return lastMessage.author === "staff" && isRecent(lastMessage.at);
    });
  }

  get #others(): Summary[] {
    const open = this.#saved.get("chat");
    return (this.tasks ?? []).filter(({ id }) => id !== open);
  }

  forget(chat: string): void {
    this.tasks = this.tasks?.filter(({ id }) => id !== chat);
  }

  async refresh(): Promise<void> {
    const reading = ++this.#readings;
    const listed = await this.#client.request<{ tasks: Summary[] }>(this.#path);
    if (reading < this.#readings) return;
    this.problem = listed.ok ? undefined : listed.problem;
    if (listed.ok) {
      this.tasks = listed.value.tasks.sort((one, other) =>
        timeOf(other).localeCompare(timeOf(one)),
      );
      this.#next.reset();
      if (this.#others.some(({ updatedAt }) => isRecent(updatedAt))) this.#next.later(POLL_MS);
    } else if (isPassing(listed)) this.#next.later();
    this.#onChange();
  }
}

export const timeOf = ({ lastMessage, updatedAt }: Summary): string => lastMessage?.at ?? updatedAt;
