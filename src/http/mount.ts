import type { Context } from "hono";

/** The address under which this request reached Troika's routes. */
export const baseUrlOf = (c: Context): string => new URL(c.req.url).origin;
