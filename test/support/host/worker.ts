// A team's own Worker, which mounts Troika under PREFIX and has routes and a cron handler of its own.

import { Hono } from "hono";
import { RequestError, troika } from "../../../src/index.ts";

export const { app, tasks, Task, Tenant, Gate } = troika();

function hostWith(prefix) {
  const host = new Hono();
  host.route(prefix, app);
  host.get("/", (c) => c.text("home"));
  host.all("/v1/own", (c) => c.text("own"));
  host.get("/broken", () => Promise.reject(new Error("Broken.")));
  host.post("/local", async (c) => {
    const { identity, method, args } = await c.req.json();
    return c.json(await tasks(c.env, identity)[method](...args));
  });
  host.notFound((c) => c.text("the host's 404", 404));
  return host.onError((thrown, c) =>
    thrown instanceof RequestError
      ? c.json({ thrown: [thrown.status, thrown.code] })
      : c.text("the host's 500", 500),
  );
}

let host;

export default {
  fetch(request, env, context) {
    host ??= hostWith(env.PREFIX);
    return host.fetch(request, env, context);
  },
  async scheduled({ scheduledTime }, env) {
    const options = { idempotencyKey: String(scheduledTime), waitSeconds: 20 };
    await tasks(env).start({ agent: "clerk", input: "It is time." }, options);
  },
};
