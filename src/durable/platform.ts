import type { Clock, SqlValue, Storage } from "../util/platform.ts";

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
  setAlarm: (at) => void (at === undefined ? storage.deleteAlarm() : storage.setAlarm(at)),
  sync: () => storage.sync(),
  wipe: () => storage.deleteAll(),
});
