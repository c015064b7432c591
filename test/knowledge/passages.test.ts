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

test("HTML gives its text by its headings, without menus or scripts", async () => {
  const html = `<body><header>Logo</header><nav>Menu</nav><script>run()</script><h1>Returns</h1><h2>Kettles</h2>
    <p>Thirty &amp; one <a href="/x">days</a>.</p><table><tr><th>Item</th><th>Days</th></tr><tr><td>Mug</td><td>10</td></tr></table>
    <footer>Imprint</footer>`;
  const [passage, ...others] = await passagesOf(html, "html");
  expect(passage).toMatch(
    /^Returns > Kettles\n\nThirty & one days\.\s+~+\nItem +Days\nMug +10\n~+$/,
  );
  expect(others).toEqual([]);
});
