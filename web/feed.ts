import Socket from "partysocket/ws";
import type { ShownAsk } from "../src/api/ask.ts";
import type { LiveText, ShownEvent } from "../src/features/events.ts";

export type Closing = ShownEvent<"ask.answered" | "ask.closed">;

/** An ask with all its values whole, and the event that closed it, if one has. */
export interface SeenAsk {
  ask: ShownAsk;
  closing?: Closing;
}

const RECONNECTING = { minReconnectionDelay: 300, maxReconnectionDelay: 5000, minUptime: 1000 };
/** A socket that owes events, and is silent for this long, has died without closing. */
const SILENCE_MS = 3000;
/** A quiet socket is pinged, and has died without closing if it does not answer. */
const PULSE_MS = { quiet: 20_000, answer: 10_000 };
/** No other connection is tried while a token is awaited, so a request that hangs is given up. */
const TOKEN_WAIT_MS = 10_000;
/** Changes that come within this time are told of together. */
const BATCH_MS = 40;

/** A task's events so far, and the text of its model calls in flight, kept up to date by a socket. */
export class Feed {
  readonly events: ShownEvent[] = [];
  /** The text so far of each call, by the `seq` of the call's first event. */
  readonly drafts = new Map<number, string>();
  readonly asks = new Map<string, SeenAsk>();
  /** How often the socket has closed or failed to open. A browser does not say why, so the task must be asked. */
  closings = 0;
  readonly #socket: Socket;
  readonly #changed: () => void;
  /** The latest event that the task is known to have, and the latest when it was first read. */
  #expected = 0;
  #firstExpected: number | undefined;
  #silence: ReturnType<typeof setTimeout> | undefined;
  #pulse: ReturnType<typeof setTimeout> | undefined;

  /**
   * `taskUrl` is the task's address in the API. A socket token soon ends, so `socketToken` is asked for a
   * new one before each connection. If it gives none, it is asked again after a pause.
   */
  constructor(
    taskUrl: string,
    socketToken: () => Promise<string | undefined>,
    onChange: () => void,
  ) {
    let isDue = false;
    function tell(): void {
      isDue = false;
      onChange();
    }
    this.#changed = () => {
      if (!isDue) setTimeout(tell, BATCH_MS);
      isDue = true;
    };
    const address = (): string => `${taskUrl.replace(/^http/, "ws")}/socket?after=${this.seq}`;
    const offered = async (): Promise<string[]> => {
      const token = await Promise.race([socketToken(), pause(TOKEN_WAIT_MS)]);
      if (token) return ["troika", `bearer.${token}`];
      this.#noteClosing();
      throw new Error("No socket token could be had.");
    };
    this.#socket = new Socket(address, offered, RECONNECTING);
    // A new socket begins with all the text so far.
    this.#socket.addEventListener("open", () => this.drafts.clear());
    // workerd is slow to finish closing a socket on which nothing was ever sent.
    this.#socket.addEventListener("open", () => this.#socket.send("hello"));
    this.#socket.addEventListener("open", () => this.#awaitPulse());
    this.#socket.addEventListener("message", ({ data }) => {
      this.#awaitPulse();
      if (data !== "pong") this.#receive(JSON.parse(data));
    });
    this.#socket.addEventListener("close", () => this.#noteClosing());
  }

  get seq(): number {
    return this.events.at(-1)?.seq ?? 0;
  }

  /** Whether the events that the task had when it was opened have all arrived. */
  get isLoaded(): boolean {
    return this.seq >= (this.#firstExpected ?? Infinity);
  }

  /** Notes that the task has reached this event. If the socket does not bring it, a new one is opened. */
  expect(seq: number): void {
    this.#firstExpected ??= seq;
    this.#expected = seq;
    this.#watchForSilence();
    this.#changed();
  }

  /** Notes that the task has an event beyond those that have arrived. */
  expectMore(): void {
    if (this.#expected <= this.seq) this.expect(this.seq + 1);
  }

  reconnect(): void {
    this.#socket.reconnect();
  }

  close(): void {
    clearTimeout(this.#silence);
    clearTimeout(this.#pulse);
    this.#socket.close();
  }

  #noteClosing(): void {
    clearTimeout(this.#pulse);
    this.closings++;
    this.#changed();
  }

  #awaitPulse(): void {
    clearTimeout(this.#pulse);
    this.#pulse = setTimeout(() => {
      this.#socket.send("ping");
      this.#pulse = setTimeout(() => this.#socket.reconnect(), PULSE_MS.answer);
    }, PULSE_MS.quiet);
  }

  #watchForSilence(): void {
    clearTimeout(this.#silence);
    if (this.seq >= this.#expected) return;
    this.#silence = setTimeout(() => this.#socket.reconnect(), SILENCE_MS);
  }

  #receive(frame: ShownEvent | LiveText): void {
    if ("seq" in frame) this.#add(frame);
    else if (frame.type === "text.reset") this.drafts.delete(frame.call);
    else this.drafts.set(frame.call, (this.drafts.get(frame.call) ?? "") + frame.text);
    this.#watchForSilence();
    this.#changed();
  }

  #add(event: ShownEvent): void {
    this.events.push(event);
    if ("call" in event) this.drafts.delete(event.call);
    if (event.type === "ask.opened") {
      const ask = { ...event.ask, openedAt: event.at };
      this.asks.set(ask.id, { ask });
    } else if (event.type === "ask.answered" || event.type === "ask.closed") {
      const seen = this.asks.get(event.askId);
      if (seen) seen.closing = event;
    }
  }
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
