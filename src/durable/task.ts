import { DurableObject } from "#durable-object";
import type { Env } from "../harness/run-context.ts";
import { type Caller, isRefusal } from "../task/access.ts";
import type { Reading } from "../task/chat/reply.ts";
import type { GatePort, Host } from "../task/host.ts";
import { Task } from "../task/task.ts";
import type { Deployment } from "./deployment.ts";
import { download } from "./download.ts";
import { basicHostOf } from "./platform.ts";
import { acceptSocket, SUBSCRIBER, socketsOf } from "./sockets.ts";
import { eventStream, SSE_HEADERS } from "./sse.ts";
import { gateOf, serviceOf, tenantOf } from "./stubs.ts";

/** Asks for the events after a `seq`, for one reply of a chat, or for a file. */
export type FeedRequest = { caller: Caller } & (
  | { after: number }
  | { reading: Reading }
  | { fileId: string }
);

/** Hosts one task. Everything that it does is in the task layer. */
export abstract class TaskObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #opened: Task | undefined;

  start(...request: Parameters<Task["start"]>): ReturnType<Task["start"]> {
    return this.#task.start(...request);
  }

  chat(...request: Parameters<Task["chat"]>): ReturnType<Task["chat"]> {
    return this.#task.chat(...request);
  }

  adopt(...request: Parameters<Task["adopt"]>): ReturnType<Task["adopt"]> {
    return this.#task.adopt(...request);
  }

  get(...request: Parameters<Task["get"]>): ReturnType<Task["get"]> {
    return this.#task.get(...request);
  }

  change(...request: Parameters<Task["change"]>): ReturnType<Task["change"]> {
    return this.#task.change(...request);
  }

  perform(...request: Parameters<Task["perform"]>): ReturnType<Task["perform"]> {
    return this.#task.perform(...request);
  }

  query(...request: Parameters<Task["query"]>): ReturnType<Task["query"]> {
    return this.#task.query(...request);
  }

  callBack(...request: Parameters<Task["callBack"]>): ReturnType<Task["callBack"]> {
    return this.#task.callBack(...request);
  }

  delete(...request: Parameters<Task["delete"]>): ReturnType<Task["delete"]> {
    return this.#task.delete(...request);
  }

  disconnect(...request: Parameters<Task["disconnect"]>): Promise<void> {
    return this.#task.disconnect(...request);
  }

  expire(before: number): ReturnType<Task["expire"]> {
    return this.#task.expire(before);
  }

  nudge(...request: Parameters<Task["nudge"]>): ReturnType<Task["nudge"]> {
    return this.#task.nudge(...request);
  }

  override alarm(): Promise<void> {
    return this.#task.alarm();
  }

  /** Streams go by `fetch`, since over RPC a client's disconnect may never arrive. */
  override async fetch(request: Request): Promise<Response> {
    const subscriber = request.headers.get(SUBSCRIBER);
    if (subscriber) {
      const { caller, after }: { caller: Caller; after: number } = JSON.parse(
        decodeURIComponent(subscriber),
      );
      const accepted = this.#task.subscribe(caller, after, (each) => acceptSocket(this.ctx, each));
      return accepted instanceof Response ? accepted : Response.json(accepted, accepted);
    }
    const feed = await request.json<FeedRequest>();
    if ("fileId" in feed) {
      const file = this.#task.file(feed.caller, feed.fileId);
      return isRefusal(file) ? Response.json(file, file) : download(file);
    }
    const frames =
      "reading" in feed
        ? this.#task.reply(feed.caller, feed.reading)
        : this.#task.follow(feed.caller, feed.after);
    if (isRefusal(frames)) return Response.json(frames, frames);
    const isBarred = (): Promise<unknown> => this.deployment.refuse(feed.caller, this.env);
    return new Response(eventStream(frames, isBarred), { headers: SSE_HEADERS });
  }

  /** Sockets only send events, so whatever a client sends is ignored. */
  override webSocketMessage(): void {}

  get #task(): Task {
    this.#opened ??= new Task(hostOf(this.ctx, this.env, this.deployment));
    return this.#opened;
  }
}

/** A task's stub is typed from `Task`, so that its generic methods keep their types across RPC. */
export type TaskStub = Pick<Task, keyof Task & keyof TaskObject> & Pick<TaskObject, "fetch">;

function hostOf(state: DurableObjectState, env: Env, deployment: Deployment): Host {
  return {
    ...basicHostOf(state, env, deployment),
    sliceEvents: deployment.options.sliceEvents,
    configs: deployment.configs,
    sockets: () => socketsOf(state),
    tenant: () => tenantOf(env),
    gate: gatesOf(env),
    service: (kind, id) => serviceOf(env, kind, id),
  };
}

/** Keeps one stub for each gate, since only calls on one stub arrive in order. */
function gatesOf(env: Env): (name: string) => GatePort {
  const stubs = new Map<string, ReturnType<typeof gateOf>>();
  return (name) => {
    const stub = stubs.get(name) ?? gateOf(env, name);
    stubs.set(name, stub);
    const discard = (thrown: unknown): never => {
      stubs.delete(name);
      throw thrown;
    };
    return {
      acquire: (...request) => stub.acquire(name, ...request).catch(discard),
      release: (ticket, isUnused) => stub.release(name, ticket, isUnused).catch(discard),
    };
  };
}
