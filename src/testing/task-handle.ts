import assert from "node:assert/strict";
import type { ShownEvent } from "../api/event.ts";
import { isAtRest } from "../api/status.ts";
import type { Summary } from "../api/task.ts";
import { isRefusal, type Refusal } from "../task/access.ts";
import type { Decision } from "../task/commands/answer.ts";
import type { Callback } from "../task/commands/callback.ts";
import type { Commands } from "../task/commands/commands.ts";
import type { ForkRequest } from "../task/commands/fork.ts";
import type { Sending } from "../task/commands/send.ts";
import type { Task } from "../task/task.ts";
import type { Frame } from "../task/views/feed.ts";
import type { Queries } from "../task/views/queries.ts";
import type { Socket } from "../task/views/sockets.ts";
import type { Json } from "../util/json.ts";
import { digest } from "../util/text.ts";
import { ADMIN } from "./callers.ts";
import type { FakeObject } from "./object.ts";
import { accepted, overWire } from "./results.ts";
import type { Rig } from "./rig.ts";

type ChangeRequest<Name extends keyof Commands> = Parameters<Commands[Name]>[2];
type QueryResult<Name extends keyof Queries> = ReturnType<Queries[Name]> | Refusal;
type WhichConfig = "pinned" | "current";

export interface Followed {
  frames: Frame[];
  closed: boolean;
}

/** A socket that keeps what it is sent, and the code with which it was closed. */
export interface FakeSocket extends Socket {
  frames: Frame["data"][];
  closed?: number;
}

export const LONGEST_WAIT_MS = 40 * 86_400_000;

/** A handle drives one task. Its fields (`status`, `output`, `asks`, …) are as the admin last saw them. */
export class TaskHandle implements Summary {
  declare readonly rig: Rig;
  declare readonly object: FakeObject<Task>;
  /** A test sets this to skip the audit's replay, since an earlier release may have decided otherwise. */
  declare isFromEarlierRelease?: boolean;

  declare readonly sockets: FakeSocket[];

  id: string;
  // These fields are only declared, because they do not exist until `look` copies them in.
  declare traceId: Summary["traceId"];
  declare agent: Summary["agent"];
  declare user: Summary["user"];
  declare chat?: Summary["chat"];
  declare forkedFrom?: Summary["forkedFrom"];
  declare trial?: Summary["trial"];
  declare metadata?: Summary["metadata"];
  declare title: Summary["title"];
  declare turn: Summary["turn"];
  declare status: Summary["status"];
  declare output: Summary["output"];
  declare reason: Summary["reason"];
  declare asks: Summary["asks"];
  declare takeover: Summary["takeover"];
  declare waitingSince?: Summary["waitingSince"];
  declare notice?: Summary["notice"];
  declare usage: Summary["usage"];
  declare configVersion: Summary["configVersion"];
  declare seq: Summary["seq"];
  declare createdAt: Summary["createdAt"];
  declare updatedAt: Summary["updatedAt"];

  constructor(rig: Rig, id: string, object: FakeObject<Task>) {
    // These are not enumerable, so that a failed assertion prints the task without the whole rig.
    Object.defineProperties(this, {
      rig: { value: rig },
      object: { value: object },
      sockets: { value: [] },
    });
    this.id = id;
  }

  async view(caller = ADMIN): Promise<Summary | Refusal> {
    return overWire(await this.object.instance.get(caller));
  }

  /**
   * Lets due work happen with no time passing, then refreshes the handle's fields from the task.
   */
  async look(): Promise<this> {
    await this.rig.clock.flush();
    return Object.assign(this, accepted(await this.view()));
  }

  /** Lets time pass until the task is neither queued nor running. */
  async rest(): Promise<this> {
    const limit = this.rig.clock.time + LONGEST_WAIT_MS;
    while (!isAtRest((await this.look()).status)) {
      assert.deepEqual(this.object.errors, []);
      assert.ok(await this.rig.clock.tick(limit), `the task is stuck as ${this.status}`);
    }
    return this;
  }

  /** Makes a request, and returns the task or the refusal. Nothing is run. */
  try<Name extends keyof Commands>(
    name: Name,
    request?: Partial<ChangeRequest<Name>>,
    caller = ADMIN,
  ): Promise<Summary | Refusal> {
    const config = this.rig.tenant.versions.current();
    return this.object.instance.change(name, caller, { config, ...request } as ChangeRequest<Name>);
  }

  async change<Name extends keyof Commands>(
    name: Name,
    request?: Partial<ChangeRequest<Name>>,
    caller = ADMIN,
  ): Promise<this> {
    accepted(await this.try(name, request, caller));
    return this.rest();
  }

  say(input: Json, more: Partial<Sending> = {}, caller = ADMIN): Promise<this> {
    return this.change("send", { input, ...more }, caller);
  }

  /** Answers the oldest ask, or the one whose `askId` is given. */
  answer(decision: string, more: Partial<Decision> = {}, caller = ADMIN): Promise<this> {
    return this.change("answer", { askId: this.asks[0]?.id, decision, ...more }, caller);
  }

  cancel(): Promise<this> {
    return this.change("cancel");
  }

  /** Posts to the callback URL that a service was sent. */
  callBack(sent: { headers: Headers }, body: Callback["body"]): ReturnType<Task["callBack"]> {
    const url = sent.headers.get("troika-callback");
    assert.ok(url, "the service was sent no callback URL");
    const [callId = "", signature = ""] = url.split("/").slice(-2);
    return this.object.instance.callBack({ callId, signature, body });
  }

  async query<Name extends keyof Queries>(
    name: Name,
    request?: Parameters<Queries[Name]>[2],
    caller = ADMIN,
  ): Promise<QueryResult<Name>> {
    return overWire(await this.object.instance.query(name, caller, request));
  }

  async events(type?: string, caller = ADMIN): Promise<ShownEvent[]> {
    const events = await this.eventsAfter(0, caller);
    return events.filter((event) => event.type === (type ?? event.type));
  }

  async eventsAfter(after: number, caller = ADMIN): Promise<ShownEvent[]> {
    const { events, more } = accepted(await this.query("events", { after }, caller));
    return more
      ? events.concat(await this.eventsAfter(events.at(-1)?.seq ?? after, caller))
      : events;
  }

  replay(which: WhichConfig = "pinned"): Promise<QueryResult<"replay">> {
    const config = which === "current" ? this.rig.tenant.versions.current() : undefined;
    return this.query("replay", { config });
  }

  /** Returns the fork once it rests, or the refusal. */
  async fork(
    { config: which, ...request }: Pick<ForkRequest, "seq" | "state"> & { config?: WhichConfig },
    caller = ADMIN,
  ): Promise<TaskHandle | Refusal> {
    const fork = this.rig.newTask();
    const config = which === "current" ? this.rig.tenant.versions.current() : undefined;
    const identity = { id: fork.id, traceId: digest(fork.id) };
    const copy = await this.object.instance.query("copy", caller, {
      ...request,
      ...identity,
      config,
    });
    if (isRefusal(copy)) return copy;
    await fork.object.instance.adopt(caller, structuredClone(copy));
    return fork.rest();
  }

  /** Opens a socket, which outlives the object's restarts as a hibernating one does. */
  subscribe(after = 0, caller = ADMIN): FakeSocket | Refusal {
    return this.object.instance.subscribe(caller, after, (subscription) => {
      const socket: FakeSocket = {
        subscription,
        frames: [],
        save() {},
        send: (text) => socket.frames.push(JSON.parse(text)),
        close(code) {
          socket.closed = code;
        },
      };
      this.sockets.push(socket);
      return socket;
    });
  }

  /** Collects the stream's frames in `frames`. `closed` turns true at its end. */
  follow(after = 0, caller = ADMIN): Followed {
    const stream: Followed = { frames: [], closed: false };
    const read = async () => {
      for await (const frame of accepted(this.object.instance.follow(caller, after)))
        stream.frames.push(frame);
      stream.closed = true;
    };
    read().catch(() => {});
    return stream;
  }
}
