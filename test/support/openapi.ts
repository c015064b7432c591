import { join } from "node:path";
import { operationsIn } from "../../cli/openapi/operations.ts";
import { toolOf } from "../../cli/openapi/tool.ts";
import { folder } from "./cli.ts";
import { call, clerk } from "./index.ts";

/** The operations of a document, and what was said of those that have no tool. */
export async function operationsOf(document) {
  const warnings = [];
  const file = join(folder({ "api.json": { openapi: "3.0.3", ...document } }), "api.json");
  return { operations: await operationsIn(file, (each) => warnings.push(each)), warnings };
}

/**
 * Imports one operation, such as `GET /orders`, and gives its tool to an agent. `send` has the model
 * call it, and gives the request that the service got, or else what the model was told.
 */
export async function imported(rig, route, operation, document = {}) {
  const [method, path] = route.split(" ");
  const paths = { [path]: { [method.toLowerCase()]: operation } };
  const { operations, warnings } = await operationsOf({ paths, ...document });
  const service = rig.service({});
  const bearer = document.security ? undefined : "KEY";
  const warn = (each) => warnings.push(each);
  const tool = toolOf(operations[0], { baseUrl: service.url, bearer, credentials: {}, warn });
  let reply;
  const main = rig.model(({ results }) => results[0] ?? reply);
  rig.env.KEY = "hush";
  rig.configure(clerk(main, { act: { ...tool, approval: "none" } }));

  async function send(args) {
    reply = call("act", args);
    const { output } = await rig.run("clerk");
    const request = service.calls.pop();
    if (!request) return { told: output };
    return {
      path: request.url.slice(service.url.length),
      headers: request.headers,
      body: request.body,
    };
  }
  return { tool, warnings, send };
}
