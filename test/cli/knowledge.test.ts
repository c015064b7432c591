import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { readFile } from "../../cli/knowledge/folder.ts";
import { test } from "../support/chats.ts";
import { folder, troikaFor } from "../support/cli.ts";

const ARTICLE = "---\ntitle: Gift wrap\nurl: https://shop.example/wrap\n---\n\nWe wrap for free.\n";
const PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 300 100] /Contents 4 0 R
  /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length 44>> stream
BT /F 12 Tf 10 50 Td (Descale monthly) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

test("sync sends what changed, and prunes what is gone but not what it could not read", async ({
  shop,
}) => {
  await shop.open(["Hi."], { knowledge: { manual: { description: "Manuals." } } });
  const troika = troikaFor(shop.admin);
  const root = folder({
    "wrap.md": ARTICLE,
    "draft.md": "---\ndraft: true\n---\nSecret.",
    "care/100% kettle?.pdf": PDF,
    "page.html": "<title>Tea &amp; more</title><nav>Menu</nav><main>Oolong</main>",
    "notes.txt": "Plain.",
    ".git/x.md": "Hidden.",
  });
  const sync = (...flags) => troika(["knowledge", "sync", "manual", root, ...flags]);
  const listed = async () =>
    (await shop.admin.ok("GET", "/v1/knowledge/manual/documents")).documents.map(
      ({ title }) => title,
    );
  expect((await sync()).out).toContain("4 sent, 0 unchanged");
  expect(await listed()).toEqual(["100% kettle?", "notes", "Tea & more", "Gift wrap"]);
  expect((await troika(["knowledge", "search", "manual", "how", "to", "descale"])).out).toContain(
    "Descale monthly",
  );

  rmSync(join(root, "care"), { recursive: true });
  writeFileSync(join(root, "notes.txt"), Buffer.from("\uFEFFPlain.", "utf16le"));
  expect(await sync("--prune")).toMatchObject({
    code: 1,
    out: "0 sent, 2 unchanged, 1 removed, 3 not read.\n",
    err: expect.stringContaining("notes.txt: it is not UTF-8"),
  });
  expect((await troika(["knowledge", "sync", "manual", folder(), "--prune"])).code).toBe(1);
  expect(await listed()).toHaveLength(3);
});

test("an edit by staff with knowledge:write stands until a sync is forced", async ({ shop }) => {
  await shop.open(["Hi."], { knowledge: { edited: { description: "Articles." } } });
  const path = "/v1/knowledge/edited/documents";
  const staff = async (permissions) => {
    const { token } = await shop.admin.ok("POST", "/v1/tokens", {
      user: "sam",
      role: "staff",
      permissions,
    });
    return { authorization: `Bearer ${token}` };
  };
  const edit = async (permissions) =>
    shop.admin.send(
      "POST",
      path,
      { documents: [{ id: "a.md", title: "A", text: "Mine." }] },
      await staff(permissions),
    );
  const sync = (...flags) =>
    troikaFor(shop.admin)(["knowledge", "sync", "edited", folder({ "a.md": "Theirs." }), ...flags]);
  expect([(await edit([])).status, (await edit(["knowledge:write"])).status]).toEqual([403, 200]);
  expect(await sync()).toMatchObject({ code: 1, err: expect.stringContaining("a.md: conflict") });
  expect(await sync("--force")).toMatchObject({ code: 0 });
  expect(await shop.admin.ok("GET", `${path}/a.md/passages`)).toEqual({ passages: ["Theirs."] });
});

test.for([
  `\uFEFF${ARTICLE}`,
  ARTICLE.replaceAll("\n", "\r\n"),
  `\n\n${ARTICLE}\n\n`,
  ARTICLE.replaceAll("---", "--- "),
])("an article saved as %j reads like a clean one", async (saved) => {
  const read = (text) => readFile(folder({ "a.md": text }), "a.md");
  expect(await read(saved)).toEqual(await read(ARTICLE));
});

test("faulty front matter is reported with its line", async () => {
  const read = await readFile(
    folder({ "a.md": "---\nurl: /a\ntitle: Returns: how\n---\nText." }),
    "a.md",
  );
  expect(read.message).toMatch(/front matter, line 3/);
});
