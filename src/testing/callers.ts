import type { JsonObject } from "../run/json.ts";
import type { Caller } from "../task/access.ts";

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
