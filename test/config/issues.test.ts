// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Troika's templates
import { clerk, expect, flow, test } from "../support/index.ts";

const main = { baseUrl: "https://model.test", model: "small" };
const find = { description: "Finds.", effect: "read", http: { url: "https://shop.test" } };
const issue = (path, words) => ({ path, message: expect.stringContaining(words) });
const agents = (count, toolsOf) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`agent${n}`, { model: "main", tools: toolsOf(n) }]),
  );

test("every issue comes at once, with its path and a suggestion", ({ rig }) => {
  const agent = { model: "mian", tools: ["fnid"], instrutions: "Help." };
  const issues = rig.issuesIn({ ...clerk(main, { find }, agent), sytem: "", onLimit: "halt" });
  expect(issues.sort((a, b) => a.path.localeCompare(b.path))).toEqual([
    issue("agents.clerk.instrutions", 'Did you mean "instructions"?'),
    issue("agents.clerk.model", 'Did you mean "main"?'),
    issue("agents.clerk.tools.0", 'Did you mean "find"?'),
    issue("onLimit", "Choose from: stop, ask."),
    issue("sytem", 'Did you mean "system"?'),
  ]);
});

test.for([
  ["models.main.baseUrl", '"baseUrl" is required', clerk({ model: "small" })],
  ["agents.clerk", "taken by tools.clerk", clerk(main, { clerk: find }, { tools: [] })],
  ["routes.main", "taken by models", { ...clerk(main), routes: { main: { split: { main: 1 } } } }],
  ["tools.9lives", "a name is a letter", { tools: { "9lives": find } }],
  ["agents.clerk.instructions", '"env" is not', clerk(main, {}, { instructions: "${env.KEY}" })],
  ["models.main.apiKey", "TROIKA_", clerk({ ...main, apiKey: "${env.TROIKA_ADMIN_KEY}" })],
  ["models.main.apiKey", "TROIKA_", clerk({ ...main, apiKey: "${env['TROIKA_ADMIN_KEY']}" })],
  ["models.main.apiKey", "one variable", clerk({ ...main, apiKey: "${env[user.id]}" })],
  ["agents.clerk.model", 'no model "constructor"', clerk(main, {}, { model: "constructor" })],
  ["agents.clerk.tools.0", 'no tool "toString"', clerk(main, {}, { tools: ["toString"] })],
  ["", "must be a map", ["a list"]],
  ["retentionDays", "must be a number", { retentionDays: "90d" }],
  ["hosts", "Put it in square brackets", { hosts: "shop.test" }],
  ["hosts.0", "with no https://", { hosts: ["https://shop.test"] }],
  ["desk.open", "Put it in quotes", { desk: { open: true } }],
  ["desk.open", "without the ${ and }", { desk: { open: "${now.getHours() > 8}" } }],
  ["onLimit", 'Did you mean "ask"?', { onLimit: "aks" }],
])("the one issue at %j says %s", ([path, words, document], { rig }) => {
  expect(rig.issuesIn(document)).toEqual([issue(path, words)]);
});

test("every section is optional, and may be left empty", ({ rig }) => {
  expect([rig.issuesIn({}), rig.issuesIn({ tools: null })]).toEqual([[], []]);
});

test("constructor is a name like any other", async ({ rig }) => {
  rig.configure({
    models: { constructor: rig.model(["Hello."]) },
    agents: { constructor: { model: "constructor" } },
    graphs: flow({ constructor: { agent: "constructor" } }, { output: "${state.constructor}" }),
  });
  expect(await rig.run("flow")).toMatchObject({ status: "done", output: "Hello." });
});

test("a ring of thousands of agents is one issue", ({ rig }) => {
  const ring = agents(8000, (n) => [`agent${(n + 1) % 8000}`]);
  expect(rig.issuesIn({ models: { main }, agents: ring })).toEqual([
    issue("agents.agent7999.tools", "contains itself"),
  ]);
});

test("every bad name is reported, and only the first get a suggestion", ({ rig }) => {
  const issues = rig.issuesIn({ models: { main }, agents: agents(500, (n) => [`agnet${n}`]) });
  expect(issues).toHaveLength(500);
  expect(issues.filter(({ message }) => message.includes("Did you mean"))).toHaveLength(50);
});

test("desk hours in a time zone that does not exist are warned of", ({ rig }) => {
  const warningsFor = (zone) =>
    rig.configs.build({ desk: { open: `now.getHours("${zone}") >= 9 && now.getHours() < 11` } })
      .warnings;
  expect(warningsFor("Europe/Berlin")).toEqual([]);
  expect(warningsFor("Europe/Berln")).toEqual([issue("desk.open", "counts as open")]);
});
