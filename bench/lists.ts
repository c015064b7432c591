// A page of each list, among 1,000 tasks and among 100,000, from the Tenant's class on node:sqlite.
// Each filter finds as many tasks at both sizes, and they are the oldest, so a scan would show.
import assert from "node:assert/strict";
import { ADMIN, clerk, flow, Rig, staff, user } from "../src/testing/index.ts";
import { medians } from "./timing.ts";

const PAGE = 20;
const PAGES_PER_LAP = 50;
const MONTH_MS = 30 * 86_400_000;

/** The tasks that the filters look for. Each kind differs from the crowd in the fields given. */
const RARE = [
  { status: "failed" },
  { agent: "rare" },
  { user: "rare" },
  { chat: "rare" },
  { traceId: "rare" },
  { status: "waiting", user: "rare", agent: "rare", chat: "asking" },
  { status: "waiting" },
  {
    outcome: "staff",
    review: { topic: "rare", resolved: false, reason: "" },
    title: "A dented samovar",
  },
];

const LISTS = {
  "no filter": ["tasks", ADMIN, {}],
  "a cursor": ["tasks", ADMIN, { cursor: `${MONTH_MS / 2}_` }],
  status: ["tasks", ADMIN, { status: "failed" }],
  agent: ["tasks", ADMIN, { agent: "rare" }],
  "the busiest agent": ["tasks", ADMIN, { agent: "flow" }],
  user: ["tasks", ADMIN, { user: "rare" }],
  chat: ["tasks", ADMIN, { chat: "rare" }],
  traceId: ["tasks", ADMIN, { traceId: "rare" }],
  "agent and status": ["tasks", ADMIN, { agent: "flow", status: "failed" }],
  "the busiest user and an agent": ["tasks", ADMIN, { user: "busy", agent: "rare" }],
  "a user's own": ["tasks", user("rare"), {}],
  "a user's own, by status": ["tasks", user("rare"), { status: "done" }],
  "the busiest user's own": ["tasks", user("busy"), {}],
  outcome: ["tasks", ADMIN, { outcome: "staff" }],
  "the usual outcome": ["tasks", ADMIN, { outcome: "answered" }],
  topic: ["tasks", ADMIN, { topic: "rare" }],
  "a period": ["tasks", ADMIN, { from: 0, to: MONTH_MS / 2 }],
  "a rare word": ["tasks", ADMIN, { search: "samovar" }],
  "a common word": ["tasks", ADMIN, { search: "order" }],
  inbox: ["asks", staff("sam"), {}],
  "inbox, by agent": ["asks", staff("sam"), { agent: "rare" }],
  "inbox, by user": ["asks", staff("sam"), { user: "rare" }],
  "inbox, by chat": ["asks", staff("sam"), { chat: "asking" }],
  "a user's inbox": ["asks", user("rare"), {}],
};

/** One user has half of the crowd's tasks, and one task in ten waits on an ask. */
const crowdAt = (index) => ({
  status: index % 10 === 0 ? "waiting" : "done",
  user: index % 2 === 0 ? "busy" : `user-${index}`,
});

async function indexOf(size) {
  const rig = new Rig();
  rig.configure({ ...clerk(rig.model("Done.")), graphs: flow({ ask: { human: "Go on?" } }) });
  const sample = await (await rig.run("flow")).view();
  rig.tenant.forget(sample.id);
  for (let index = 0; index < size; index++) {
    const own = RARE[Math.floor(index / (2 * PAGE))] ?? crowdAt(index);
    const id = `task-${index}`;
    const usual = {
      id,
      chat: id,
      traceId: id,
      user: "busy",
      status: "done",
      outcome: "answered",
      title: "Where is my order?",
      review: { topic: `topic-${index % 5}`, resolved: true, reason: "" },
    };
    const asks = own.status === "waiting" ? sample.asks : [];
    const task = {
      ...sample,
      ...usual,
      ...own,
      asks,
      createdAt: new Date(Math.floor((index * MONTH_MS) / size)).toISOString(),
    };
    rig.tenant.report({ task, forUser: { output: null }, due: null });
  }
  return rig.tenant;
}

export default async function lists() {
  const [few, many] = [await indexOf(1000), await indexOf(100_000)];
  for (const [name, [list, caller, filter]] of Object.entries(LISTS)) {
    const pages =
      ({ index }) =>
      () => {
        for (let page = 0; page < PAGES_PER_LAP; page++)
          assert.ok(index[list](caller, { ...filter, limit: PAGE }).cursor, `${name} is not full`);
      };
    const { small, large } = await medians({ small: pages(few), large: pages(many) }, 15);
    console.log(
      `${name}: ${(large / PAGES_PER_LAP).toFixed(2)} ms a page, ${(large / small).toFixed(1)} times as long`,
    );
  }

  const overview = (tenant) => () =>
    tenant.callPart("outcomes", "query", [{ from: 0, to: MONTH_MS, by: "topic" }]);
  const { small, large } = await medians({ small: overview(few), large: overview(many) }, 51);
  console.log(
    `the Overview of a month: ${large.toFixed(2)} ms, ${(large / small).toFixed(1)} times as long`,
  );
}
