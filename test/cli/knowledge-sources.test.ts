import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import JSZip from "jszip";
import { expect, onTestFinished, test } from "vitest";
import { readFile } from "../../cli/knowledge/folder.ts";
import { sync } from "../../cli/knowledge/sync.ts";
import { folder } from "../support/cli.ts";

const read = (name, content) =>
  readFile(folder({ [name]: content }), name, "https://shop.example/help");

test.for([
  "---\npublished: false\n---",
  "---\nDraft: 'yes'\n---",
  "---\nstatus: draft\n---",
  "---\npublishDate: 2999-01-01\n---",
  "+++\ndraft = true\n+++",
  '{\n  "draft": true\n}',
  "Title: Soon\nStatus: draft\n",
])("%j marks a draft", async (head) => {
  expect(await read("a.md", `${head}\nSecret.`)).toEqual({ status: "draft" });
});

test.for(["", "---\ntitle: A\n---\n", "<!-- To do. -->"])("%j is empty", async (text) => {
  expect(await read("a.md", text)).toMatchObject({ status: "skipped" });
});

test.for([
  ["a/b.md", "slug: /returns", "/returns"],
  ["a/b.md", "slug: returns", "/a/returns"],
  ["a/b.md", "permalink: back/", "/back/"],
  ["a/index.md", "title: A", "/a/"],
])("%s with %s is published at %s", async ([name, matter, path]) => {
  const { document } = await read(name, `---\n${matter}\n---\nText.`);
  expect(document.url).toBe(`https://shop.example/help${path}`);
});

test.for([
  'question,answer\nNorway?,"Yes, by post, daily"\n',
  "\uFEFFFrage;Antwort\r\nNorway?;Yes, by post, daily\r\n;\r\n",
  'Our FAQ,,\n\nId,Answer,Question\n1,"Yes, by post, daily",Norway?',
  "sep=;\nKysymys;Vastaus\nNorway?;Yes, by post, daily",
  "Q\tA\tStatus\nNorway?\tYes, by post, daily\tlive\nMars?\tSoon\tdraft",
])("the table %j gives its question and answer", async (csv) => {
  expect((await read("faq.csv", csv)).document.text).toBe("## Norway?\n\nYes, by post, daily");
});

test.for([
  ["Norway?,Yes\nMars?,No", "no header"],
  ["sku,price,stock\n1,2,3", "no header"],
  ["question,answer\nNorway?,Yes, by post", "row 2 has more cells"],
  ['question,answer\nNorway?,"Yes\nMars?,No', "row 2 has a quotation mark"],
])("the table %j is refused", async ([csv, cause]) => {
  expect(await read("faq.csv", csv)).toEqual({
    status: "failed",
    message: expect.stringContaining(cause),
  });
});

test("the parts of a table that are left out are named", async () => {
  const { omissions } = await read("faq.csv", "question,answer,notes\nA?,Yes,Ask legal\nB?,,");
  expect(omissions).toEqual(['the column "notes"', expect.stringContaining("row 3")]);
});

test("a Word file gives its headings and the text that is not hidden", async () => {
  const body = `<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Care</w:t></w:r></w:p><w:p><w:r><w:t>Descale it.</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>Ask legal.</w:t></w:r></w:p>`;
  const xml = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`;
  const bytes = await new JSZip()
    .file("word/document.xml", xml)
    .generateAsync({ type: "nodebuffer" });
  expect((await read("a.docx", bytes)).document).toMatchObject({
    title: "Care",
    text: "# Care\n\nDescale it.",
  });
});

test("a PDF keeps Chinese in a font that it does not embed, and names a page with no text", async () => {
  const pdf = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R 5 0 R] /Count 2 /MediaBox [0 0 300 100]>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /Contents 4 0 R /Resources <</Font <</F
  <</Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [
    <</Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
      /CIDSystemInfo <</Registry (Adobe) /Ordering (GB1) /Supplement 2>>
      /FontDescriptor <</Type /FontDescriptor /FontName /STSong-Light /Flags 6>>>>]>>>>>>>> endobj
4 0 obj <</Length 37>> stream
BT /F 12 Tf 10 50 Td <6C3458F6> Tj ET
endstream endobj
5 0 obj <</Type /Page /Parent 2 0 R>> endobj
trailer <</Root 1 0 R>>`;
  expect(await read("a.pdf", pdf)).toMatchObject({
    document: { text: "水壶" },
    omissions: [expect.stringContaining("page 2")],
  });
});

/** A site on loopback. A number is a status, and a text that begins with "http" is a redirect. */
async function site(pages) {
  const seen = [];
  const server = createServer(({ url }, response) => {
    seen.push(url);
    const page = pages[url] ?? 404;
    if (typeof page === "number") response.writeHead(page).end();
    else if (/^http/.test(page)) response.writeHead(302, { location: page }).end();
    else response.end(page);
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

test("a sync of a sitemap stays on its host, and removes nothing that it failed to fetch", async () => {
  const other = await site({});
  const list = (root, item, urls) =>
    `<${root}>${urls.map((url) => `<${item}><loc>${url}</loc></${item}>`).join("")}</${root}>`;
  const pages = {
    "/index.xml": list("sitemapindex", "sitemap", ["/index.xml", "/a.xml.gz", "/b.xml"]),
    "/a.xml.gz": gzipSync(list("urlset", "url", ["/ok?a&amp;b", "/down", "/moved", other.url])),
    "/ok?a&b": "<title>Fine</title><p>Boil it.",
    "/down": 500,
    "/moved": other.url,
  };
  const { url } = await site(pages);
  const sent = [];
  const documents = ["/down", "/gone"].map((path) => ({
    id: url + path,
    hash: "a",
    sourceHash: "a",
  }));
  const client = {
    async request(method, _path, { body }) {
      if (method === "GET") return { ok: true, value: { documents } };
      sent.push(...(body.documents?.map(({ text }) => text) ?? body.remove));
      return { ok: true, value: { saved: [], removed: [], conflicts: [] } };
    },
  };
  const prune = () => sync(client, "help", `${url}/index.xml`, { prune: true });

  const { problems } = await prune();
  expect(problems.map(({ file }) => file.slice(url.length))).toEqual(["/down", "/moved", "/b.xml"]);
  expect(sent).toEqual(["Boil it."]);
  pages["/b.xml"] = "<urlset></urlset>";
  await prune();
  expect(sent).toEqual(["Boil it.", "Boil it.", `${url}/gone`]);
  expect(other.seen).toEqual([]);
});

test("a page that redirects to a sign-in is named, and one that has only moved is read", async () => {
  const pages = {
    "/map.xml": `<urlset>${["a", "b", "c", "d"].map((page) => `<url><loc>/${page}</loc></url>`).join("")}</urlset>`,
    "/login": "<p>Welcome back.",
    "/start?next=/b": "<p>Choose your account.",
    "/members": "<p>Who are you? <input name=p type=password>",
    "/new": "<p>Boil it.",
  };
  const { url } = await site(pages);
  const targets = { "/a": "/login", "/b": "/start?next=/b", "/c": "/members", "/d": "/new" };
  for (const [page, target] of Object.entries(targets)) pages[page] = url + target;
  const sent = [];
  const client = {
    async request(method, _path, { body }) {
      if (method === "GET") return { ok: true, value: { documents: [] } };
      sent.push(...body.documents.map(({ text }) => text));
      return { ok: true, value: { saved: [], removed: [], conflicts: [] } };
    },
  };

  const { problems } = await sync(client, "help", `${url}/map.xml`, {});
  expect(problems.map(({ file }) => file.slice(url.length))).toEqual(["/a", "/b", "/c"]);
  expect(sent).toEqual(["Boil it."]);
});
