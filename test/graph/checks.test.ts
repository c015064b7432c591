import { mermaidOf, pictureOf } from "../../src/graph/picture.ts";
import { expect, flow, test } from "../support/index.ts";

const TYPED = { value: {}, output: { type: "object", properties: { total: {} } } };

test.for([
  ["an unknown exit", { a: { value: 1, next: "ned" } }, "a.next", 'Did you mean "end"?'],
  ["an unknown agent", { a: { agent: "clerk" } }, "a.agent", 'no agent "clerk"'],
  ["an unreachable node", { a: { value: 1 }, b: { value: 1 } }, "b", "Lead to it, or remove it."],
  ["no way to the end", { a: { value: 1, next: "a", maxVisits: 2 } }, "a", "Add an exit to end."],
  ["an unbounded cycle", { a: { value: 1, onError: "a" } }, "a", "Set maxVisits"],
  [
    "a switch with no default",
    { a: { switch: [{ when: "true", next: "end" }] } },
    "a.switch",
    "has no default",
  ],
  ["a graph within itself", { a: { graph: "flow" } }, "a", "contains itself"],
  [
    "an expression that does not parse",
    { a: { value: "${1 +}" } },
    "a.value",
    "not a valid expression",
  ],
  [
    "state that only a later node writes",
    { a: { value: "${state.b}", next: "b" }, b: { value: 1 } },
    "a.value",
    "writes state.b",
  ],
  [
    "a field that a schema lacks",
    { a: { ...TYPED, next: "b" }, b: { value: "${state.a.totl}" } },
    "b.value",
    'Did you mean "total"?',
  ],
  ["two types in one node", { a: { value: 1, sleep: 1 } }, "a", "exactly one of"],
  [
    "an exit in a branch",
    { a: { parallel: { b: { value: 1, next: "end" } } } },
    "a.parallel.b.next",
    "Use a subgraph",
  ],
  ["item outside a map", { a: { value: "${item}" } }, "a.value", "not in scope"],
])("%s is an issue, with its path and a fix", ([, nodes, path, words], { rig }) => {
  expect(rig.issuesIn({ graphs: flow(nodes) })).toEqual([
    { path: `graphs.flow.nodes.${path}`, message: expect.stringContaining(words) },
  ]);
});

test("issues are reported together", ({ rig }) => {
  const nodes = {
    a: { tool: "none", next: "b" },
    b: { value: "${state.c}", onError: "b" },
    c: { value: 1 },
  };
  expect(rig.issuesIn({ graphs: flow(nodes) })).toHaveLength(4);
});

const chain = (length, link) =>
  Object.fromEntries(
    Array.from({ length }, (_, n) => [`n${n}`, link(n + 1 < length && `n${n + 1}`)]),
  );

test.for([
  [500, 0],
  [501, 1],
])("a graph of %i nodes has %i issues", ([size, count], { rig }) => {
  expect(
    rig.issuesIn({ graphs: flow(chain(size, (next) => ({ value: 1, next: next || "end" }))) }),
  ).toHaveLength(count);
});

test.for([
  [16, 0],
  [17, 1],
])("subgraphs %i deep have %i issues", ([depth, count], { rig }) => {
  const graphs = chain(depth + 1, (graph) => flow({ a: graph ? { graph } : { value: 1 } }).flow);
  expect(rig.issuesIn({ graphs })).toHaveLength(count);
});

test("a picture has the nodes and exits, and Mermaid gets conditions as text", ({ rig }) => {
  const nodes = {
    graph: { switch: [{ when: 'input == "<b>|"', next: "both" }, { next: "end" }] },
    both: { parallel: { one: { value: 1 } } },
  };
  const { config } = rig.configs.build({ graphs: flow(nodes) });
  expect(pictureOf(config.graphs.flow, config)).toMatchObject([
    { name: "graph", type: "switch", exits: [{ to: "both" }, { to: "end", label: "otherwise" }] },
    { name: "both", branches: [{ name: "one", type: "value" }] },
  ]);
  expect(mermaidOf(config.graphs.flow, config)).toContain(
    'n0 -->|"input == #34;#60;b#62;#124;#34;"| n1',
  );
});
