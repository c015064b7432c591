import { retrying, serviceOf, taskOf } from "../durable/stubs.ts";
import { isRefusal, refuse, VISITOR } from "../task/access.ts";
import { jsonBytes } from "../util/text.ts";
import { DAY_MS } from "../util/time.ts";
import type { Requester } from "./api.ts";
import { Refused } from "./errors.ts";

/**
 * Refuses a visitor's message once their shared budget is spent and the little room that is kept for such
 * days is full. Anybody can become a visitor, so the budget must bound what they store too.
 */
export async function requireRoomForVisitor(
  { env, caller }: Requester,
  taskId: string,
  message: object,
): Promise<void> {
  if (!caller.id.startsWith(VISITOR)) return;
  const budget = serviceOf(env, "budget", "visitors");
  if (!(await retrying(() => budget.isSpent()))) return;
  const task = await retrying(() => taskOf(env, taskId).get(caller));
  const isNew = isRefusal(task);
  // Staff have chosen to talk to this visitor, and no model is paid for that.
  if (!isNew && task.takeover) return;
  if (await retrying(() => budget.admitUnpaid(taskId, jsonBytes(message), isNew))) return;
  const retryAfterSeconds = Math.ceil((DAY_MS - (Date.now() % DAY_MS)) / 1000);
  const refusal = refuse("rate_limited", "No more can be taken from visitors today.");
  throw new Refused({ ...refusal, retryAfterSeconds });
}
