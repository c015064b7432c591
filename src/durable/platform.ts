import type { Env } from "../harness/run-context.ts";
import type { Host } from "../task/host.ts";
import type { Clock, SqlValue, Storage } from "../util/platform.ts";
import type { Deployment } from "./deployment.ts";

export const clock: Clock = {
  now: () => Date.now(),
  after(delayMs, action) {
    const timer = setTimeout(action, delayMs);
    return () => clearTimeout(timer);
  },
};

export const storageOf = ({ storage }: DurableObjectState): Storage => ({
  exec: <Row>(query: string, ...values: SqlValue[]) =>
    storage.sql.exec(query, ...values).toArray() as Row[],
  transaction: (action) => storage.transactionSync(action),
  setAlarm: (at) => void storage.setAlarm(at),
  sync: () => storage.sync(),
  wipe: () => storage.deleteAll(),
});

/** What every object hands to the plain class that it hosts. */
export const basicHostOf = (
  state: DurableObjectState,
  env: Env,
  deployment: Deployment,
): Pick<Host, "storage" | "clock" | "random" | "env" | "fetch" | "log"> => ({
  storage: storageOf(state),
  clock,
  random: Math.random,
  env,
  fetch: deployment.fetchWith(env),
  log: (line) => console.log(JSON.stringify(line)),
});
