// A host may mount the app under a prefix, with Hono's `route`, and have routes of its own beside it.

import type { Context, MiddlewareHandler } from "hono";
import { basePath, matchedRoutes } from "hono/route";
import type { App, Hosted } from "./api.ts";
import { localCallerOf } from "./local-request.ts";

/** The path under which the app is mounted. It is empty at the root. */
export const prefixOf = (c: Context): string => basePath(c).replace(/\/$/, "");

/** The address under which this request reached Troika's routes. A local request has none. */
export const baseUrlOf = (c: Context): string =>
  localCallerOf(c.req.raw) ? "" : new URL(c.req.url).origin + prefixOf(c);

/** These handlers see the requests of many routes, so a match with one does not make a request ours. */
const shared = new WeakSet<object>();

/** Adds middleware to all of the app's routes under a path, and to none of a host's. */
export function useOnOwnRoutes(
  app: App,
  path: string,
  middleware: MiddlewareHandler<Hosted>,
): void {
  const guarded: MiddlewareHandler<Hosted> = (c, next) =>
    isOwn(app, c) ? middleware(c, next) : next();
  shared.add(guarded);
  app.use(path, guarded);
}

/** Redirects the app's root to one of its paths, unless the host has a page there. */
export function redirectRoot(app: App, path: string): void {
  const redirect: MiddlewareHandler<Hosted> = async (c, next) => {
    const location = prefixOf(c) + path;
    await next();
    if (c.res.status === 404) c.res = new Response(null, { status: 302, headers: { location } });
  };
  shared.add(redirect);
  app.get("/", redirect);
}

function isOwn(app: App, c: Context): boolean {
  // A host makes its own copy of each route, so the original is matched only if there is no host.
  const current = matchedRoutes(c)[c.req.routeIndex];
  if (current && app.routes.includes(current)) return true;
  const [handlers] = app.router.match(methodOf(c), c.req.path.slice(prefixOf(c).length) || "/");
  return handlers.some(([[handler]]) => !shared.has(handler));
}

/** A browser's preflight belongs to the route that it asks about, and Hono serves HEAD with GET's. */
function methodOf({ req }: Context): string {
  const method =
    (req.method === "OPTIONS" && req.header("access-control-request-method")) || req.method;
  return method === "HEAD" ? "GET" : method;
}
