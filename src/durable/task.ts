import { DurableObject } from "#durable-object";
import type { Env } from "../harness/run-context.ts";
import { type Caller, isRefusal } from "../task/access.ts";
import type { Reading } from "../task/chat/reply.ts";
import type { GatePort, Host } from "../task/host.ts";
import { Task } from "../task/task.ts";
import type { Deployment } from "./deployment.ts";
import { download } from "./download.ts";
import { type Forwarded, type Forwarding, forward } from "./forward.ts";
import { basicHostOf } from "./platform.ts";
import { acceptSocket, SUBSCRIBER, socketsOf } from "./sockets.ts";
import { eventStream, SSE_HEADERS } from "./sse.ts";
import { gateOf, serviceOf } from "./stubs.ts";
import { tenantPortOf } from "./tenant-port.ts";

/** Asks for the events after a `seq`, for one reply of a chat, or for a file. */
export type FeedRequest = { caller: Caller } & (
  | { after: number }
  | { reading: Reading }
  | { fileId: string }
);

const FORWARDED = {
  start: (task) => task.start.bind(task),
  chat: (task) => task.chat.bind(task),
  adopt: (task) => task.adopt.bind(task),
  get: (task) => task.get.bind(task),
  change: (task) => task.change.bind(task),
  performOrBegin: (task) => task.performOrBegin.bind(task),
  perform: (task) => task.perform.bind(task),
  query: (task) => task.query.bind(task),
  callBack: (task) => task.callBack.bind(task),
  delete: (task) => task.delete.bind(task),
  disconnect: (task) => task.disconnect.bind(task),
  expire: (task) => task.expire.bind(task),
  nudge: (task) => task.nudge.bind(task),
  dump: (task) => task.dump.bind(task),
  restore: (task) => task.restore.bind(task),
} satisfies Forwarding<Task>;

/** Hosts one task. Everything that it does is in the task layer. */
export abstract class TaskObject extends DurableObject<Env> {
  protected abstract readonly deployment: Deployment;
  #opened: Task | undefined;

  static {
    forward(TaskObject.prototype, (object) => object.#task, FORWARDED);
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

export type TaskStub = Forwarded<typeof FORWARDED> & Pick<TaskObject, "fetch">;

function hostOf(state: DurableObjectState, env: Env, deployment: Deployment): Host {
  const tenant = tenantPortOf(env);
  return {
    ...basicHostOf(state, env, deployment),
    sliceEvents: deployment.options.sliceEvents,
    configs: deployment.configs,
    current: () => deployment.current(env),
    sockets: () => socketsOf(state),
    tenant: () => tenant,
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
