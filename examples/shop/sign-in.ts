// A stand-in for a shop's own accounts. It asks for no password, so it works only on this computer.
// A real shop checks its own session, and then makes the token in the same way.

import type { Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";

const CUSTOMERS = ["ann", "bob"];
const LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"];
const SESSION_SECONDS = 3600;
const COOKIE = { httpOnly: true, sameSite: "Strict", maxAge: SESSION_SECONDS } as const;

export function signInRoutes(site: Hono): void {
  site.post("/session/:user", async (c) => {
    const user = c.req.param("user");
    if (!LOCAL_HOSTS.includes(new URL(c.req.url).hostname) || !CUSTOMERS.includes(user)) {
      return c.text("This example signs in only Ann and Bob, and only on localhost.", 403);
    }
    const { TROIKA_ADMIN_KEY } = c.env as { TROIKA_ADMIN_KEY?: string };
    const request = new Request(new URL("/v1/tokens", c.req.url), {
      method: "POST",
      headers: { authorization: `Bearer ${TROIKA_ADMIN_KEY}`, "content-type": "application/json" },
      body: JSON.stringify({ user, ttlSeconds: SESSION_SECONDS }),
    });
    const made = await site.fetch(request, c.env, c.executionCtx);
    if (!made.ok) return c.text("No token could be made for the chat.", 503);
    const { token } = await made.json<{ token: string }>();
    setCookie(c, "shop_user", user, COOKIE);
    setCookie(c, "shop_token", token, COOKIE);
    return c.body(null, 204);
  });

  site.get("/session", (c) => {
    c.header("cache-control", "no-store");
    return c.json({ user: getCookie(c, "shop_user"), token: getCookie(c, "shop_token") });
  });

  site.delete("/session", (c) => {
    deleteCookie(c, "shop_user");
    deleteCookie(c, "shop_token");
    return c.body(null, 204);
  });
}
