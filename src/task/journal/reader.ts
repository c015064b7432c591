import type { Status } from "../../api/status.ts";
import type { Pinned } from "../../config/configs.ts";
import type { Config } from "../../config/schema.ts";
import { seqOfAsk } from "../../run/decide.ts";
import type { Ask, Event } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import type { Tree } from "../../run/tree.ts";
import type { Values } from "../../run/values.ts";
import type { TaskState } from "./state.ts";
import type { TaskTurnContext } from "./timeline.ts";

/** A task's journal as a view gets it. Nothing here can append, store or reach outside the task. */
export interface JournalReader {
  readonly state: Readonly<TaskState>;
  readonly status: Status;
  readonly features: readonly Feature[];
  /**
   * The `seq` of the last stored event. `committedStatus` is the status at that event, and is
   * absent before the first commit.
   */
  readonly committedSeq: number;
  readonly committedStatus: Status | undefined;
  /** The task has been deleted or must be loaded again, so nothing more will happen in this copy. */
  readonly isClosed: boolean;
  /** The open turn's runs, if a turn is open. */
  readonly tree: Pick<Tree, "runs" | "writing" | "asking" | "hasUnsettledWrite"> | undefined;
  readonly values: Pick<Values, "read">;
  /** The config of the open turn, or else of the last. */
  readonly config: Config;
  /** The config of a version that some turn of this task has pinned. */
  configAt(version: string): Config;
  /** Compiles a config that the task has not pinned, such as the tenant's current one. */
  compile(config: Pinned): Config;
  /** What runs see at a moment, under a config. */
  context(config: Config, now: number): TaskTurnContext;
  /** The committed events after a `seq`. */
  events(after?: number): Iterable<Event>;
  event(seq: number): Event | undefined;
  /** The `seq` of the message that a chat client sent under this id, unless that client has edited it or an earlier one. */
  seqOfSent(clientId: string): number | undefined;
  /** A stored value, a pinned config or a checkpoint, by its name in the store. */
  text(name: string): string | undefined;
  now(): number;
  /** Signs a text with the task's own secret, and gives the signature in hex. */
  sign(text: string): string;
}

/** The event with which every journal begins. */
export function createdIn(journal: Pick<JournalReader, "event">): Event<"task.created"> {
  const first = journal.event(1);
  if (first?.type !== "task.created") throw new Error("The journal does not begin with its task.");
  return first;
}

/** An ask as it was opened, whether or not it has closed since. The id may be anybody's guess. */
export function askOf(askId: string, journal: Pick<JournalReader, "event">): Ask | undefined {
  const opened = journal.event(seqOfAsk(askId) || 0);
  return opened?.type === "ask.opened" && opened.ask.id === askId ? opened.ask : undefined;
}

export function* eventsBetween(
  after: number,
  upTo: number,
  journal: Pick<JournalReader, "events">,
): Generator<Event> {
  if (after >= upTo) return;
  for (const event of journal.events(after)) {
    yield event;
    if (event.seq >= upTo) return;
  }
}
