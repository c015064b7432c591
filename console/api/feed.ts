import { EventSourceParserStream } from "eventsource-parser/stream";
import { isAtRest } from "../../src/task/status.ts";
import { open, send, taskPath, UNREACHABLE } from "./client.ts";
import type { LiveText, ShownEvent, Summary } from "./shapes.ts";

export const isWorking = ({ status }: Summary): boolean => !isAtRest(status);

/** A task's events so far, and the text of its model calls in flight. */
export class Feed {
  readonly events: ShownEvent[] = [];
  /** By the `seq` of the call's first event. */
  readonly drafts = new Map<number, string>();
  isLoaded = false;
  error: string | undefined;
  readonly #path: string;
  readonly #changed: () => void;
  readonly #aborter = new AbortController();
  #isReading = false;

  constructor(taskId: string, changed: () => void) {
    this.#path = `${taskPath(taskId)}/events`;
    this.#changed = changed;
  }

  get seq(): number {
    return this.events.at(-1)?.seq ?? 0;
  }

  /** Reads whatever the task has that the feed lacks, and goes on until the task rests. */
  async follow(task: Summary): Promise<void> {
    if (this.#isReading || (task.seq <= this.seq && !isWorking(task))) return;
    this.#isReading = true;
    this.error = await this.#readPages();
    this.#changed();
    if (!this.error && isWorking(task)) {
      this.error = await this.#readStream().catch(() => UNREACHABLE);
      this.#changed();
    }
    this.#isReading = false;
  }

  close(): void {
    this.#aborter.abort();
  }

  async #readPages(): Promise<string | undefined> {
    type Page = { events: ShownEvent[]; more?: boolean };
    const { signal } = this.#aborter;
    const page = await send<Page>("GET", `${this.#path}?after=${this.seq}`, { signal });
    if (!page.ok) return page.message;
    for (const event of page.value.events) this.#add(event);
    if (page.value.more) return this.#readPages();
    this.isLoaded = true;
    return undefined;
  }

  async #readStream(): Promise<string | undefined> {
    const sending = { accept: "text/event-stream", signal: this.#aborter.signal };
    const opened = await open("GET", `${this.#path}?after=${this.seq}`, sending);
    if (!opened.ok) return opened.message;
    // A new stream begins with all the text so far.
    this.drafts.clear();
    const frames = opened.value.body
      ?.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .getReader();
    for (let frame = await frames?.read(); frame?.value; frame = await frames?.read()) {
      const data = JSON.parse(frame.value.data);
      if ("seq" in data) this.#add(data);
      else this.#write(data);
      this.#changed();
    }
    return undefined;
  }

  #add(event: ShownEvent): void {
    this.events.push(event);
    if (typeof event.call === "number") this.drafts.delete(event.call);
  }

  #write(live: LiveText): void {
    if (live.type === "text.reset") this.drafts.delete(live.call);
    else this.drafts.set(live.call, (this.drafts.get(live.call) ?? "") + live.text);
  }
}
