// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Troika's templates
import { expect, test } from "vitest";
import { decodeText, parseYaml } from "../../src/config/read.ts";

function read(file) {
  const text = decodeText(Buffer.from(file));
  return text.ok ? parseYaml(text.value) : text;
}

const CLEAN = "system: |\n  Grüß dich.\n  Be brief.\nconfirmWords: [yes, no]\n";
const value = { system: "Grüß dich.\nBe brief.\n", confirmWords: ["yes", "no"] };
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const level = (n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`;

test.for([
  ["a byte-order mark", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["blank lines and comments", `\n# Ours\n\n${CLEAN}\n  \n# End`],
  ["document markers", `---\n${CLEAN}...\n`],
  ["JSON, tabs and a byte-order mark", `\uFEFF${JSON.stringify(value, null, "\t")}\r\n`],
])("a file with %s reads like a clean one", ([, file]) => {
  expect(read(file)).toEqual({ ok: true, value });
});

test.for([
  ["tabs", "a:\n\tb: 1", /line 2.*Tabs/],
  ["a colon in unquoted text", "a: 1\nb: Say this: hello", /line 2.*put the text in quotes/],
  ["a line with no key", "a: 1\nBe brief.\nb: 2", /line 2.*indent it under \|/],
  ["a backslash in double quotes", 'a: "\\d+"', /line 1.*Use single quotes/],
  ["text that begins with @", "a: @ann", /line 1.*must be in quotes/],
  ["text that begins with !", "a: !args.paid", /line 1.*begins with ! .*Put it in quotes/],
  ["a rule that begins with !", "a: !task.calls.exists(c, c.ok)", /line 1.*Put it in quotes/],
  ["one in a map", "a: { rule: !called('b') }", /line 1.*Put it in quotes/],
  ["a repeated key", "a: 1\nb: 2\na: 3", /line 3.*"a" is a duplicate/],
  ["a Markdown fence", "```yaml\na: 1\n```", /line 1.*Markdown fence/],
  ["a no-break space", "a:\u00A01\nb: 2", /line 1.*no-break space/],
  ["two documents", "a: 1\n---\nb: 2", /only one document/],
  ["UTF-16", Buffer.from(CLEAN, "utf16le"), /UTF-16/],
  ["Latin-1", Buffer.from(CLEAN, "latin1"), /save it as UTF-8/],
  ["an unquoted template", "a: { b: ${input} }", /line 1.*template in quotes/],
  ["doubled braces", "a: {{ name }}", /line 1.*key must be text/],
  ["an infinite number", "a: .inf", /line 1.*\.inf is not a finite/],
  ["an alias bomb", ["a0: &a0 x", ...[...Array(12).keys()].map(level)].join("\n"), /alias/],
  ["a large value repeated", `a: &a ${"x".repeat(50_000)}\nb: [${Array(30).fill("*a")}]`, /1 MiB/],
  ["too many aliases", `- &a 1\n${"- *a\n".repeat(1001)}`, /1000 aliases/],
  ["an alias within itself", "a: &a [*a]", /deeper than 64/],
  ["65 levels", nested(65), /deeper than 64/],
  ["5000 levels", nested(5000), /deeper than 64/],
])("a file with %s is refused, naming the cause", ([, file, cause]) => {
  expect(read(file)).toEqual({ ok: false, message: expect.stringMatching(cause) });
});

test("64 levels, and settings shared by an alias, are read", () => {
  expect(read(nested(64)).ok).toBe(true);
  expect(read("a: &a { x: 1 }\nb: { <<: *a, y: 2 }").value.b).toEqual({ x: 1, y: 2 });
});
