import { selectionOf } from "../../src/tenant/selection.ts";
import { restore } from "../stored/restore.ts";
import { ADMIN, clerk, expect, test, user } from "../support/index.ts";

const FORMAT_1 = "test/stored/format-1/tenant.json";

/** The oldest task is Ann's one, with an agent of its own. It is done, and all others wait. */
function fill(db, count) {
  db.exec(`DELETE FROM tasks;
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
    INSERT INTO tasks (id, seq, created, status, agent, user, chat, traceId, isHidden, asks, updated, due, report, takenBy, place, up, down)
    SELECT 't' || n, 1, n, iif(n = 1, 'done', 'waiting'), iif(n = 1, 'rare', 'clerk'),
      iif(n = 1, 'ann', 'bob'), 'chat' || n, 'trace' || n, 0, n > 1, n, NULL, '{}', NULL, NULL, 0, 0 FROM numbers`);
}

/** Runs a list's query with one more condition, which counts the rows that SQLite looks at. */
function visit(db, caller, query, onlyAsking) {
  let visited = 0;
  db.function("visit", (_id) => ++visited);
  const [sql, ...values] = selectionOf(caller, { limit: 20, ...query }, onlyAsking);
  const found = db.prepare(sql.replace("WHERE", "WHERE visit(id) AND")).all(...values).length;
  return { visited, found };
}

test.for([
  ["all tasks", ADMIN, {}, 21],
  ["a later page", ADMIN, { cursor: "500_t500" }, 21],
  ["a rare status", ADMIN, { status: "done" }, 1],
  ["a rare agent", ADMIN, { agent: "rare" }, 1],
  ["a common agent", ADMIN, { agent: "clerk" }, 21],
  ["a common agent in a rare status", ADMIN, { agent: "clerk", status: "done" }, 0],
  ["a chat", ADMIN, { chat: "chat1" }, 1],
  ["a trace", ADMIN, { traceId: "trace1" }, 1],
  ["a user's one finished task", user("ann"), { status: "done" }, 1],
  ["a busy user's tasks", user("bob"), {}, 21],
  ["a busy user's later page", user("bob"), { cursor: "500_t500" }, 21],
  ["the inbox", ADMIN, { asks: true }, 21],
  ["a rare agent's inbox", ADMIN, { asks: true, agent: "rare" }, 0],
  ["a common agent's inbox", ADMIN, { asks: true, agent: "clerk" }, 21],
  ["a busy user's inbox", user("bob"), { asks: true }, 21],
])("a list of %s looks at about one page of 5,000 tasks", ([, caller, query, found], { rig }) => {
  const { db } = rig.configure({}).tenantObject;
  fill(db, 5000);
  const result = visit(db, caller, query, Boolean(query.asks));
  expect(result.found).toBe(found);
  expect(result.visited).toBeLessThan(50);
});

const indexesOf = ({ db }) =>
  db.prepare("SELECT name, sql FROM sqlite_master WHERE type = 'index' ORDER BY name").all();
const formatOf = ({ db }) => db.prepare("SELECT value FROM meta WHERE key = 'format'").get().value;

test("a Tenant in format 1 gets the indexes of a new one, and keeps its config and tasks", ({
  rig,
}) => {
  const object = rig.configure({}).tenantObject;
  const fresh = indexesOf(object);
  const { config } = restore(object, FORMAT_1);
  expect(formatOf(object)).toBe(1);
  const { index, versions } = object.instance;
  expect([formatOf(object), indexesOf(object)]).toEqual([3, fresh]);
  expect(versions.current().text).toBe(config);
  expect(index.tasks(ADMIN, { agent: "flow", limit: 9 }).tasks).toHaveLength(1);
});

test("a Tenant that a newer release stored is refused, not misread", ({ rig }) => {
  rig.configure({}).tenantObject.db.exec("UPDATE meta SET value = 99 WHERE key = 'format'");
  rig.tenantObject.crash();
  expect(() => rig.tenantObject.instance).toThrow(/format 99/);
});

test("a report that arrives after its task was deleted neither lists nor counts it again", async ({
  rig,
}) => {
  const task = await (await rig.configure(clerk(rig.model(["Hi."]))).run("clerk")).view();
  rig.tenant.forget(task.id);
  rig.tenant.report({ task, due: null });
  const period = { from: rig.clock.now() - 1000, to: rig.clock.now() + 1, by: "agent" };
  expect(rig.tenant.callPart("outcomes", "query", [period]).total.conversations).toBe(1);
  expect(rig.tenant.index.tasks(ADMIN, { limit: 9 }).tasks).toEqual([]);
});
