import { parseYaml } from "../../src/config/read.ts";
import { describe, expect, test } from "../support/index.ts";

const URL = "https://shop.test/orders";
const found = (path, words) => [{ path, message: expect.stringContaining(words) }];

describe("YAML that is read otherwise than it was meant", () => {
  function check(rig, written) {
    const source = `graphs:\n  flow:\n    start: say\n    nodes:\n      say:\n        value: ${written}\n`;
    const { issues, warnings } = rig.configs.build(parseYaml(source).value, source);
    return { issues, warnings };
  }
  const PATH = "graphs.flow.nodes.say.value";

  test("a number that would be rounded is an issue", ({ rig }) => {
    expect(check(rig, "7341902288615043073").issues).toEqual(found(PATH, "Put it in quotes"));
  });

  test.for([
    ["00420", "read as the number 420"],
    ["+4915112345678", "read as the number 4915112345678"],
    ["12e34", "read as the number"],
    ["Write orders as #A-1001", '"#A-1001" is read as a comment'],
    ["Be brief # and kind", '"# and kind" is read as a comment'],
  ])("%s is a warning, and refuses nothing", ([written, words], { rig }) => {
    expect(check(rig, written)).toEqual({ issues: [], warnings: found(PATH, words) });
  });

  test.for([
    '"7341902288615043073"',
    '"00420"',
    "0.5",
    "20 # seconds",
    "main # the cheap one",
    '"Write orders as #A-1001" # a note',
    "|\n          Write orders as #A-1001",
  ])("%j passes", (written, { rig }) => {
    expect(check(rig, written)).toEqual({ issues: [], warnings: [] });
  });
});

describe("a request that is seldom what its writer wants", () => {
  function check(rig, http) {
    const parameters = { properties: { status: { type: "string" } } };
    const find = { description: "Finds.", parameters, http: { url: URL, ...http } };
    const { issues, warnings } = rig.configs.build({ tools: { find } });
    expect(issues).toEqual([]);
    return warnings;
  }

  test.for([
    [{ headers: { authorization: "Bearer abcd1234" } }, "headers.authorization", "like a key"],
    [{ url: `${URL}?api_key=abcd1234` }, "url", "like a key"],
    [{ query: { token: "abcd1234" } }, "query.token", "like a key"],
    [{ headers: { session: "${user.claims.session}" } }, "headers.session", "staff can read"],
    [{ body: '{"status": "${args.status}",}' }, "body", "not valid JSON"],
  ])("%j is a warning", ([http, key, words], { rig }) => {
    expect(check(rig, http)).toEqual(found(`tools.find.http.${key}`, words));
  });

  test.for([
    { headers: { authorization: "Bearer ${env.KEY}", version: "2026-12-01", user: "${user.id}" } },
    { url: `${URL}?key=\${env.KEY}`, query: { status: "${args.status}" } },
    { body: '{"status": ${args.status}, "note": "It is ${args.status}."}' },
  ])("%j passes", (http, { rig }) => {
    expect(check(rig, http)).toEqual([]);
  });
});

test.for([
  ["sk-abcd1234", found("models.main.apiKey", "${env.NAME}")],
  ["${env.KEY}", []],
  ["ollama", []],
])("a model's apiKey %s is a warning only if it looks real", ([apiKey, warnings], { rig }) => {
  const models = { main: { baseUrl: URL, model: "small", apiKey } };
  expect(rig.configs.build({ models }).warnings).toEqual(warnings);
});
