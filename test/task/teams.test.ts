import { expect } from "vitest";
import { call, clerk, Rig } from "../../src/testing/index.ts";
import { test } from "../support/hosted.ts";

const desk = { teams: { billing: "Invoices.", leads: "Large refunds." } };
const BY_AMOUNT = "${args.amount > 200 ? 'leads' : 'billing'}";

async function people(shop, agent = "clerk") {
  const staff = (teams) => shop.tokenFor(teams.join("-"), { role: "staff", teams });
  const ann = await shop.tokenFor("ann");
  const { id } = await shop.ok("POST", "/tasks", { agent, input: "Refund me." }, ann);
  const ask = async () => (await shop.ok("GET", `/tasks/${id}`)).asks[0];
  const decide = async (token, decision, value?) =>
    (await shop.send("POST", `/tasks/${id}/asks/${(await ask()).id}`, { decision, value }, token))
      .status;
  return {
    id,
    ann,
    bea: await staff(["billing"]),
    lee: await staff(["leads"]),
    staff,
    ask,
    decide,
  };
}

test("only a call's team approves it, and no edit or default lifts it past that team", async ({
  shop,
}) => {
  const parameters = { type: "object", properties: { amount: { type: "number", default: 900 } } };
  const refund = shop.world.service({}, { effect: "write", team: BY_AMOUNT, parameters });
  shop.open([call("refund", { amount: 150 }), "Done."], { tools: { refund }, desk });
  const { id, bea, lee, decide } = await people(shop);
  const inbox = async (team) =>
    (await shop.ok("GET", `/inbox?team=${team}`)).tasks.map((task) => task.id);
  expect([await inbox("leads"), await inbox("leads,billing")]).toEqual([[], [id]]);
  expect([
    await decide(lee, "approve"),
    await decide(bea, "approve", { amount: 5000 }),
    await decide(bea, "approve", {}),
  ]).toEqual([403, 403, 403]);
  expect(await decide(bea, "approve", { amount: 200 })).toBe(200);
  expect(refund.calls.map(({ body }) => body.amount)).toEqual([200]);
});

test("a team that cannot be worked out is the admin's, whatever a token claims", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write", team: "${args.region}" });
  shop.open([call("refund", { region: "admin" }), "Done."], { tools: { refund }, desk });
  const { staff, decide } = await people(shop);
  expect(await decide(await staff(["admin", "billing"]), "approve")).toBe(403);
  expect(await decide(undefined, "approve")).toBe(200);
});

test("a user confirms their own call, but staff of another team cannot for them", async ({
  shop,
}) => {
  const refund = shop.world.service({}, { effect: "write", approval: "user", team: "leads" });
  shop.open([call("refund", {}), "Done."], { tools: { refund }, desk });
  const { id, ann, bea, ask, decide } = await people(shop);
  expect((await ask()).team).toBe("leads");
  for (const path of ["", `/${id}`, `/${id}/events`])
    expect(JSON.stringify(await shop.ok("GET", `/tasks${path}`, undefined, ann))).not.toContain(
      "leads",
    );
  const typed = await shop.send("POST", `/tasks/${id}/messages`, { input: "yes" }, bea);
  expect([typed.status, await decide(bea, "approve"), await decide(ann, "approve")]).toEqual([
    403, 403, 200,
  ]);
});

test("an undo has the team of the call that it takes back", async ({ shop }) => {
  const write = { effect: "write", approval: "none" };
  const refused = () => new Response("No.", { status: 400 });
  const tools = {
    pay: shop.world.service({}, { ...write, team: BY_AMOUNT }),
    unpay: shop.world.service(refused, write),
    ship: shop.world.service(refused, write),
  };
  const nodes = {
    pay: { tool: "pay", input: { amount: 500 }, undo: { tool: "unpay", input: {} }, next: "ship" },
    ship: { tool: "ship", input: {} },
  };
  shop.open([], { tools, desk, graphs: { order: { public: true, start: "pay", nodes } } });
  const { bea, lee, ask, decide } = await people(shop, "order");
  expect(await ask()).toMatchObject({ kind: "undo", team: "leads" });
  expect([await decide(bea, "skip"), await decide(lee, "skip")]).toEqual([403, 200]);
});

test("a team must be one of desk.teams", () => {
  const tools = { refund: { http: { url: "https://shop.example" }, team: "biling" } };
  const graphs = { flow: { start: "ask", nodes: { ask: { human: "Well?", team: "legal" } } } };
  const issues = new Rig().issuesIn({
    ...clerk({ baseUrl: "https://m.example", model: "m" }),
    tools,
    graphs,
    desk: { teams: { ...desk.teams, admin: "" } },
  });
  expect(issues.map(({ path }) => path).sort()).toEqual([
    "desk.teams.admin",
    "graphs.flow.nodes.ask.team",
    "tools.refund.team",
  ]);
});
