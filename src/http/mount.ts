// A host may mount the app under a prefix, with Hono's `route`, and have routes of its own beside it.
// The host may have its own copy of Hono, whose requests the helpers in `hono/route` cannot read. So
// the prefix is found by asking the app's own router which end of the path it knows.

import { type Context, Hono, type MiddlewareHandler } from "hono";
import { getPath } from "hono/utils/url";
import type { App, Hosted } from "./api.ts";
import { localCallerOf } from "./local-request.ts";

/** The prefix of each request that is known to be for one of the app's routes. */
const prefixes = new WeakMap<Request, string>();

/** These handlers see the requests of many routes, so a match with one does not make a request ours. */
const shared = new WeakSet<object>();

/** Hono calls `getPath` only on the outermost app, so a request that passes through it has no host. */
export const mountableApp = (): App =>
  new Hono({
    getPath(request) {
      prefixes.set(request, "");
      return getPath(request);
    },
  });

/** The path under which the app is mounted. It is empty at the root. */
export const prefixOf = (c: Context): string => prefixes.get(c.req.raw) ?? "";

/** The address under which this request reached Troika's routes. A local request has none. */
export const baseUrlOf = (c: Context): string =>
  localCallerOf(c.req.raw) ? "" : new URL(c.req.url).origin + prefixOf(c);

/** Adds middleware to all of the app's routes under a path, and to none of a host's. */
export function useOnOwnRoutes(
  app: App,
  path: string,
  middleware: MiddlewareHandler<Hosted>,
): void {
  const start = path.replace(/\/\*$/, "");
  const guarded: MiddlewareHandler<Hosted> = (c, next) => {
    const prefix = prefixes.get(c.req.raw) ?? findPrefix(app, c, start);
    if (prefix === undefined) return next();
    prefixes.set(c.req.raw, prefix);
    return middleware(c, next);
  };
  shared.add(guarded);
  app.use(path, guarded);
}

/** Redirects the app's root to one of its paths, unless the host has a page there. */
export function redirectRoot(app: App, path: string): void {
  app.get("/", async (c, next) => {
    const location = new URL(c.req.url).pathname.replace(/\/$/, "") + path;
    await next();
    if (c.res.status === 404) c.res = new Response(null, { status: 302, headers: { location } });
  });
}

/** Finds the shortest prefix after which the path begins with `start`, and is one of the app's routes. */
function findPrefix(app: App, c: Context, start: string): string | undefined {
  const { path } = c.req;
  for (let at = path.indexOf(start); at >= 0; at = path.indexOf(start, at + 1)) {
    const [handlers] = app.router.match(methodOf(c), path.slice(at));
    if (handlers.some(([[handler]]) => !shared.has(handler))) return path.slice(0, at);
  }
  return undefined;
}

/** A browser's preflight belongs to the route that it asks about, and Hono serves HEAD with GET's. */
function methodOf({ req }: Context): string {
  const method =
    (req.method === "OPTIONS" && req.header("access-control-request-method")) || req.method;
  return method === "HEAD" ? "GET" : method;
}
