import type { DurableObject } from "cloudflare:workers";
import { Deployment, type Options } from "./durable/deployment.ts";
import { GateObject } from "./durable/gate.ts";
import { TaskObject } from "./durable/task.ts";
import { TenantObject } from "./durable/tenant.ts";
import type { Env } from "./harness/run-context.ts";
import type { App } from "./http/api.ts";
import { appOf } from "./http/app.ts";

export { z } from "zod";
export { type Plugin, plugin } from "./config/extensions.ts";
export { type NodeType, nodeType, usualInput, type Visit } from "./graph/node-type.ts";
export { type CodeTool, PENDING, type ToolContext, ToolError, tool } from "./harness/tool/code.ts";
export type { Evaluator } from "./loop/evaluator.ts";
export { done, failed } from "./run/events.ts";
export type { Json } from "./util/json.ts";
export type { Options };

type ObjectClass = new (state: DurableObjectState, env: Env) => DurableObject<Env>;

export interface Troika {
  /** A Hono app. Export it as the Worker's default, or mount it in your own. */
  app: App;
  Task: ObjectClass;
  Tenant: ObjectClass;
  Gate: ObjectClass;
}

/** Makes a Worker and its three Durable Object classes. Throws if the config or a plugin is wrong. */
export function troika<Bindings = Env>(options: Options<Bindings> = {}): Troika {
  const deployment = new Deployment(options as Options);
  return {
    app: appOf(deployment),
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
