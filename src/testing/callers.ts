import type { Caller } from "../task/access.ts";
import type { JsonObject } from "../util/json.ts";

export const ADMIN: Caller = { id: "admin", role: "admin", permissions: "all", claims: {} };
export const user = (id: string, permissions: string[] = [], claims: JsonObject = {}): Caller => ({
  id,
  role: "user",
  permissions,
  claims,
});
export const staff = (id: string, permissions: string[] = []): Caller => ({
  id,
  role: "staff",
  permissions,
  claims: {},
});
