import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseYaml } from "../../src/config/read.ts";
import { rewriteYaml } from "../../src/config/rewrite.ts";

function rewritten(source, change) {
  const wanted = parseYaml(source).value ?? {};
  change(wanted);
  const text = rewriteYaml(source, wanted);
  expect(parseYaml(text).value).toEqual(wanted);
  return text;
}

test.for(["examples/shop/troika.yaml", "cli/template/troika.yaml.txt"])(
  "a change to %s touches no other line",
  (file) => {
    const source = readFileSync(file, "utf8");
    const text = rewritten(source, (config) => (config.runningTasks = 7));
    expect(text.replace(/^runningTasks: 7\n/m, "")).toBe(source);
  },
);

test("a changed value keeps its comments, and the file its indentation", () => {
  const source = "a:\n    # Why.\n    b: 1 # How many.\n    c: [x, y]\n    d: 2\n";
  const text = rewritten(source, ({ a }) => Object.assign(a, { b: 5, e: true }));
  expect(text).toBe(`${source.replace("1", "5")}    e: true\n`);
});

test("the opening comment outlasts the first key", () => {
  expect(rewritten("# Ours.\na: 1\nb: 2\n", (config) => delete config.a)).toBe("# Ours.\nb: 2\n");
});

test("a file of comments alone keeps them", () => {
  expect(rewritten("# Acme.\n", (config) => (config.a = 1))).toContain("# Acme.");
});

test("aliases stay unless an edit would change them too", () => {
  const source = "a: &shared\n  n: 1 # One.\nb: *shared\nc:\n  <<: *shared\n  m: 2\nd: 3\n";
  expect(rewritten(source, (config) => (config.d = 4))).toBe(source.replace("3", "4"));
  expect(rewritten(source, ({ a }) => (a.n = 9))).toContain("n: 9 # One.");
  expect(rewritten(source, ({ c }) => delete c.n)).toContain("# One.");
});
