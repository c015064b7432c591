import { expect, test } from "vitest";
import { passagesOf } from "../../src/features/knowledge/passages.ts";

test("a passage lies under one heading, and begins with those above it", async () => {
  const text =
    "Welcome.\n\n# Returns\n\n## Kettles\n\nThirty days.\n\n## Mugs\n\nTen days.\n\n# Empty";
  const expected = [
    "Welcome.",
    "Returns > Kettles\n\nThirty days.",
    "Returns > Mugs\n\nTen days.",
    "Empty",
  ];
  expect(await passagesOf(text, "markdown")).toEqual(expected);
  expect(await passagesOf(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "markdown")).toEqual(expected);
});

test("tables and code stay whole, and long prose is cut at its sentences", async () => {
  const table = `| a | b |\n| - | - |\n${"| kettle | 39 |\n".repeat(200)}`.trim();
  const code = `\`\`\`\n${"# no heading\n\n".repeat(200)}\`\`\``;
  const passages = await passagesOf(
    `${table}\n\n${code}\n\n${"One sentence. ".repeat(300)}`,
    "markdown",
  );
  expect(passages.slice(0, 2)).toEqual([table, code]);
  expect(
    passages.slice(2).map((each) => each.length <= 1500 && each.endsWith("sentence.")),
  ).toEqual([true, true, true]);
});

const read = async (text, format, url = undefined) =>
  (await passagesOf(text, format, url)).join("\n\n");

test.for([
  [
    "menus and scripts are left out",
    "<header>Logo</header><nav>Menu</nav><script>run()</script><h1>Returns<a href='#r'>¶</a></h1><p>Thirty &amp; one_day.</p><footer>Imprint</footer>",
    "Returns\n\nThirty & one_day.",
  ],
  [
    "a folded answer is kept, and what nothing unfolds is not",
    "<h2><button>Invoice?</button></h2><div hidden>Yes.</div><p>More.</p><div hidden>Thanks!</div>",
    "Invoice?\n\nYes.\n\nMore.",
  ],
  [
    "plain buttons open the panels after them",
    "<p><button>A</button><button>B</button></p><p hidden>One</p><p hidden>1<sup>1</sup>/<sub>2</sub></p>",
    "A B\n\nOne\n\n1 1/2",
  ],
  [
    "each panel has its tab's name",
    "<ul role=tablist><li role=tab>iOS<li role=tab>Android</ul><div><div role=tabpanel>Swipe.</div><div role=tabpanel hidden>Tap.</div></div>",
    "**iOS**\n\nSwipe.\n\n**Android**\n\nTap.",
  ],
  [
    "details and definitions are parted",
    "<details><summary>Cost</summary>None.</details><dl><dt>Size<dd>2 l<dt>Power<dd>2 kW</dl>",
    "**Cost**\n\nNone.\n\n**Size**\n\n2 l\n\n**Power**\n\n2 kW",
  ],
  [
    "a warning in an article is kept",
    "<aside>Ads</aside><main><aside>Unplug it.</aside></main>",
    "Unplug it.",
  ],
  [
    "links keep their addresses",
    "<p>Use <a href='../form?a=1&b=2'>the form</a>.",
    "Use [the form](https://shop.example/form?a=1&b=2).",
  ],
  [
    "numbers and pictures keep their meaning",
    "<p><del>49</del> 39<sup>1</sup> for H<sub>2</sub>O</p><ol start=4><li>Rinse</ol><figure><img src=x alt='The lid'><figcaption>Open</figcaption></figure>",
    "~~49~~ 39^1 for H2O\n\n4. Rinse\n\nThe lid\n\nOpen",
  ],
  [
    "merged cells and icons are spelled out",
    "<table><tr><th>Zone<th colspan=2>Post<tr><th><th>Slow<th>Fast<tr><td rowspan=2>EU<td>1<td><svg aria-label=Yes></svg><tr><td><p>2<p>3<td>a|b</table>",
    "| Zone | Post: Slow | Post: Fast |\n| --- | --- | --- |\n| EU | 1 | Yes |\n| EU | 2 3 | a\\|b |",
  ],
])("in HTML, %s", async ([, html, expected]) => {
  expect(await read(html, "html", "https://shop.example/help/a")).toBe(expected);
});

test.for([
  [
    'import A from "a";\nexport const b = {\n  c: 1,\n\n};\n\nimport duty applies.',
    "import duty applies.",
  ],
  [
    "One<!-- a -->.{/* b */}\n\n<!--\nc\n\nd\n-->\n\n[//]: # (e)\n\n{% comment %}f{% endcomment %}",
    "One.",
  ],
  [
    '`<!-- a -->`\n\n```js\nimport A from "a";\n```',
    '`<!-- a -->`\n\n```js\nimport A from "a";\n```',
  ],
  [
    '<Tabs values={[{ value: 1 }]}>\n<TabItem value="i" label="iOS">\n\nDear <Name>\n\n</TabItem>\n</Tabs>',
    "**iOS**\n\nDear <Name>",
  ],
  [
    '<Accordion title="Why?">\n    ## So\n\n    Yes.<!-- a -->\n</Accordion>',
    "**Why?**\n\nSo\n\nYes.",
  ],
  [
    'One.\n\n<div hidden>\n\nStaff only.\n\n<div>\n\nA code.\n\n</div>\n\nMore.\n\n</div>\n\nTwo<span style="display: none"> percent</span>. `<span hidden>a</span>`',
    "One.\n\nTwo. `<span hidden>a</span>`",
  ],
  ["<div hidden>\n\nIt is never closed.", "It is never closed."],
  ["# Cost {#cost}\n\nSee [rates][r].\n\n[r]: /rates", "Cost\n\nSee [rates](/rates)."],
  [
    "<style>p {}</style>\n\n<details>\n<summary>Why?</summary>\n\nSo.\n\n</details>",
    "**Why?**\n\nSo.",
  ],
])("the Markdown %j is read as its reader sees it", async ([markdown, expected]) => {
  expect(await read(markdown, "markdown")).toBe(expected);
});

test("each passage of a long table has its header, and no row is lost", async () => {
  const zones = Array.from({ length: 900 }, (_, index) => `Zone ${index}`);
  const tables = {
    markdown: `| To | Cost |\n| --- | --- |\n${zones.map((zone) => `| ${zone} | 5 |\n`).join("")}`,
    html: `<table><tr><th>To<th>Cost${zones.map((zone) => `<tr><td>${zone}<td>5`).join("")}</table>`,
  };
  for (const [format, table] of Object.entries(tables)) {
    const passages = await passagesOf(table, format);
    expect(passages.length).toBeGreaterThan(5);
    expect(passages.filter((each) => !each.startsWith("| To | Cost |\n"))).toEqual([]);
    expect(passages.join().match(/Zone \d+/g)).toEqual(zones);
  }
});

test("HTML past a limit is refused", async () => {
  await expect(passagesOf("<div>".repeat(200_000), "html")).rejects.toThrow("nested more than");
  const merged = `<table><tr><th rowspan=999 colspan=20>${"a".repeat(999)}${"<tr>".repeat(999)}`;
  await expect(passagesOf(merged, "html")).rejects.toThrow("a table in it");
});
