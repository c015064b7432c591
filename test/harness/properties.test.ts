import * as fc from "fast-check";
import { redact } from "../../src/harness/redact.ts";
import { call, clerk, expect, test } from "../support/index.ts";

const RUNS = { seed: 1, numRuns: Number(process.env.RUNS ?? 60) };
const FORM = { "content-type": "application/x-www-form-urlencoded" };
const XML = { "content-type": "application/xml" };

const SYNTAX = ["]]>", "<![CDATA[", "&amp;", "%2e", "${args}", "$&", ..."]<>&\"'\\/.?#=+% \r\n\t"];
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...SYNTAX, "a", "語", "😀"), maxLength: 6 }),
  fc.string({ unit: "binary", maxLength: 6 }),
);
const anyValue = fc.oneof(text, fc.array(text, { maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }));
const KNOWN_TRAPS = [
  ...["", ".", "..", "%2e%2e", "]]>", "]]]]>>", "\r\n", "\0", "\ud83d"],
  ...[null, [], [null], [[1], {}], 2 ** 53, 1e21, JSON.parse('{"__proto__":1,"constructor":2}')],
];

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const asList = (value) => (value === null ? [] : [value].flat().map(asText));
const hasHalfCharacter = (value) => !asList(value).every((each) => each.isWellFormed());

function hasLongInteger(value) {
  if (typeof value === "object") return Object.values(value ?? {}).some(hasLongInteger);
  return typeof value === "number" && /^-?\d+$/.test(`${value}`) && !Number.isSafeInteger(value);
}

const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"' };

/** Reads character data as an XML parser does, and fails at anything that would be markup. */
function readXml(content) {
  const pieces = /<!\[CDATA\[(.*?)\]\]>|&#(\d+);|&(amp|lt|gt|quot);|(<|&|\]\]>)/gs;
  return content.replace(/\r\n?/g, "\n").replace(pieces, (_, section, code, name, markup) => {
    expect(markup).toBeUndefined();
    return section ?? ENTITIES[name] ?? String.fromCodePoint(code);
  });
}

const inXml = (body, find) => ({
  http: { headers: XML, body },
  received: (request) => readXml(find(request.body)),
  expected: asText,
  mayRefuse: (value) => /[[\p{Cc}\p{Cs}\uFFFE\uFFFF]--[\t\n\r\x7F-\x9F]]/v.test(asText(value)),
});
const inElement = (body) => /^<v>(.*)<\/v>$/s.exec(body)[1];

const inParameters = (http, find) => ({
  http,
  received: (request) => [...new URLSearchParams(find(request))],
  expected: (value) => [...asList(value).map((each) => ["v", each]), ["last", "1"]],
  mayRefuse: hasHalfCharacter,
});
const inQuery = (http) =>
  inParameters({ method: "GET", ...http }, ({ url }) => new URL(url).search);
const inForm = (body) => inParameters({ headers: FORM, body }, (request) => request.body);

const inJson = (body, expected) => ({
  http: { body },
  received: (request) => JSON.stringify(request.body),
  expected: (value) => JSON.stringify({ v: expected(value) }),
  mayRefuse: () => false,
});

const PLACES = {
  "a path": {
    http: { path: "/${args.v}/last" },
    received: ({ url }) => url.split("/").slice(4).map(decodeURIComponent),
    expected: (value) => [asText(value), "last"],
    mayRefuse: (value) => [null, "", ".", ".."].includes(value) || hasHalfCharacter(value),
  },
  "a URL's query": inQuery({ path: "?v=${args.v}&last=1" }),
  "http.query": inQuery({ query: { v: "${args.v}", last: 1 } }),
  "a form that is text": inForm("v=${args.v}&last=1"),
  "a form that is a map": inForm({ v: "${args.v}", last: 1 }),
  "JSON that is a map": inJson({ v: "${args.v}" }, (value) => value),
  "a hole in JSON": inJson('{"v": ${args.v}}', (value) => value),
  "a string in JSON": inJson('{"v": "\\"${args.v}"}', (value) => `"${asText(value)}`),
  "an XML element": inXml("<v>${args.v}</v>", inElement),
  "a CDATA section": inXml("<v><![CDATA[${args.v}]]></v>", inElement),
  "an XML attribute": inXml("<v a='${args.v}'/>", (body) =>
    /^<v a='([^']*)'\/>$/.exec(body)[1].replace(/[\t\n\r]/g, " "),
  ),
};

test.for(Object.keys(PLACES))(
  "in %s, a model's value arrives unchanged, or is refused for a reason",
  async (place, { rig }) => {
    const { http, received, expected, mayRefuse } = PLACES[place];
    const { path = "", ...settings } = http;
    const service = rig.service({});
    let reply;
    const main = rig.model(({ results }) => results[0] ?? reply);
    const act = { ...service.config, http: { url: service.url + path, ...settings } };
    rig.configure(clerk(main, { act }));

    const arrives = fc.asyncProperty(anyValue, async (value) => {
      reply = call("act", { v: value });
      const { output } = await rig.run("clerk");
      const request = service.calls.pop();
      if (request) expect(received(request)).toEqual(expected(value));
      else expect(mayRefuse(value) || hasLongInteger(value), output).toBe(true);
    });
    await fc.assert(arrives, { ...RUNS, examples: KNOWN_TRAPS.map((value) => [value]) });
  },
);

const MASK_RUNS = { ...RUNS, numRuns: 10 * RUNS.numRuns };

const secret = fc
  .string({ unit: fc.constantFrom(..."aZ9\"'\\/&<>+=%$.*é "), minLength: 6, maxLength: 20 })
  .map((middle) => `k${middle}K`);

/** The ways in which a service may quote what it was sent. */
const ECHOES = [
  (value) => value,
  encodeURIComponent,
  (value) => new URLSearchParams({ v: value }).toString().slice(2),
  (value) => JSON.stringify(value).slice(1, -1),
  (value) => value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
];

/** Puts a text in a key, a list and a string, beside values that no mask concerns. */
const nest = (words) => ({ [words]: [words, 7, null], more: { words, paid: true } });

test("masking removes every planted secret, however it is quoted, and nothing else", () => {
  const planted = fc.array(fc.tuple(text, secret, fc.constantFrom(...ECHOES), text), {
    maxLength: 4,
  });
  const masks = fc.property(planted, (parts) => {
    const written = parts.map(([before, key, echo, after]) => before + echo(key) + after).join("");
    const masked = parts.map(([before, , , after]) => `${before}[secret]${after}`).join("");
    const secrets = parts.map(([, key]) => key);
    expect(redact(nest(written), secrets, [])).toEqual(nest(masked));
  });
  fc.assert(masks, MASK_RUNS);
});

const PERSONAL = [
  ["ann@shop.example", "[email]"],
  ["o'neil+tag@mail.shop.example", "[email]"],
  ["4111111111111111", "[card]"],
  ["5555 5555 5555 4444", "[card]"],
  ["3782-822463-10005", "[card]"],
  ["555-867-5309", "[phone]"],
  ["+44 20 7946 0958", "[phone]"],
];
const LOOKALIKES = ["9999999999999995", "A-4111111111111111", "0.4111111111111111", "2026-12-01"];
const NEIGHBOURS = [" and ", ", ", ".\n", "请联系", "로 보내 ", '":"', " <", "\t", "; "];

test("masking removes every planted address, card and phone number, and nothing else", () => {
  const item = fc.constantFrom(...PERSONAL, ...LOOKALIKES.map((id) => [id, id]));
  const planted = fc.array(fc.tuple(item, fc.constantFrom(...NEIGHBOURS)), { maxLength: 6 });
  const rules = fc.shuffledSubarray(["email", "card", "phone"], { minLength: 3 });
  const masks = fc.property(planted, rules, (parts, inOrder) => {
    const [written, masked] = [0, 1].map((side) =>
      parts.map(([forms, neighbour]) => forms[side] + neighbour).join(""),
    );
    expect(redact(nest(written), [], inOrder)).toEqual(nest(masked));
  });
  fc.assert(masks, MASK_RUNS);
});

test("masking leaves a value with nothing to mask as it is", () => {
  const keeps = fc.property(anyValue, (value) => {
    expect(redact(value, ["never-planted"], ["email"])).toEqual(value);
  });
  fc.assert(keeps, MASK_RUNS);
});
