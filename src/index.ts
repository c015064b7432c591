import type { DurableObject } from "cloudflare:workers";
import { Deployment, type Options } from "./durable/deployment.ts";
import { GateObject } from "./durable/gate.ts";
import { TaskObject } from "./durable/task.ts";
import { TenantObject } from "./durable/tenant.ts";
import { FEATURES } from "./features/index.ts";
import type { Env } from "./harness/run-context.ts";
import type { App } from "./http/api.ts";
import type { EmailHandler } from "./http/app.ts";
import { appOf, emailHandlerOf } from "./http/app.ts";
import { type Identity, localTasks, type Tasks } from "./http/local.ts";

export { z } from "zod";
export { defineConfig, type PluginNodeKeys, type WrittenConfig } from "./config/define.ts";
export { type Plugin, plugin } from "./config/extensions.ts";
export {
  type ChannelContext,
  type ChannelEvent,
  type ChannelPart,
  type ChannelType,
  channel,
} from "./features/channels/type.ts";
export type { LiveText, ShownEvent } from "./features/events.ts";
export { type NodeType, nodeType, usualInput, type Visit } from "./graph/node-type.ts";
export { type CodeTool, PENDING, type ToolContext, ToolError, tool } from "./harness/tool/code.ts";
export type { Check } from "./harness/tool/rules.ts";
export { type Identity, RequestError, type Tasks } from "./http/local.ts";
export type { Evaluator } from "./loop/evaluator.ts";
export { done, failed } from "./run/events.ts";
export type { Json } from "./util/json.ts";
export type { Options };

type ObjectClass = new (state: DurableObjectState, env: Env) => DurableObject<Env>;

export interface Troika {
  /** A Hono app. Export it as the Worker's default, or mount it in your own. */
  app: App;
  /** The Worker's `email` handler, for an email channel. Export it beside `fetch`. */
  email: EmailHandler;
  Task: ObjectClass;
  Tenant: ObjectClass;
  Gate: ObjectClass;
  /** Reaches tasks from a cron or queue handler, with no key: as the admin, or else as a given user. */
  tasks(env: object, identity?: Identity): Tasks;
}

/** Makes a Worker and its three Durable Object classes. Throws if the config or a plugin is wrong. */
export function troika<Bindings = Env>(options: Options<Bindings> = {}): Troika {
  const deployment = new Deployment(options as Options, FEATURES);
  const app = appOf(deployment);
  return {
    app,
    email: emailHandlerOf(deployment),
    tasks: (env, identity) => localTasks(app, env as Env, identity),
    Task: class Task extends TaskObject {
      protected readonly deployment = deployment;
    },
    Tenant: class Tenant extends TenantObject {
      protected readonly deployment = deployment;
    },
    Gate: class Gate extends GateObject {
      protected readonly deployment = deployment;
    },
  };
}
