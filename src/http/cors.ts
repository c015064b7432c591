import type { Context, MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import type { Hosted } from "./api.ts";

/** Lets the config's `cors` origins call from a browser. Credentials are tokens, never cookies. */
export const allowOrigins: MiddlewareHandler<Hosted> = cors({
  async origin(origin, { var: { deployment }, env }: Context<Hosted>) {
    return origin && (await deployment.current(env)).config.cors.includes(origin) ? origin : null;
  },
  exposeHeaders: ["Troika-Task", "Retry-After", "ETag"],
  maxAge: 600,
});
