import { citationsIn, numberedFromOne } from "../../src/conversation/citations.ts";
import { expect, test } from "../support/index.ts";

async function baseOf(rig, texts) {
  const object = rig
    .configure({ knowledge: { help: { description: "Help." } } })
    .serviceObject("knowledge", "help");
  await object.instance.put(
    texts.map((text, id) => ({ id: String(id), title: "", text, format: "markdown" })),
  );
  return {
    object,
    find: async (query) =>
      (await object.instance.search(query, 5)).map(({ document }) => Number(document)),
  };
}

test.for([
  ["KT200", "The KT-200 boils."],
  ["kt–300", "The KT300 boils."],
  ["wifi", "Join the Wi-Fi."],
  ["oplata", "Opłata wynosi pięć."],
  ["счет", "Счёт придёт."],
  ["strasse", "Die Straße."],
  ["hoan tien", "Hoàn tiền."],
  ["επιστροφες", "Επιστροφές."],
  ["壶怎么退", "这个水壶很好"],
  ["คืนเงิน", "เราจะคืนเงินให้ภายในเจ็ดวัน"],
  ["वापसी", "सामान की वापसी"],
])("%s finds %j first", async ([query, text], { rig }) => {
  const { find } = await baseOf(rig, [
    "The KT-400 and the 200 cups.",
    "คนงานเดินทาง",
    "面包机",
    text,
  ]);
  expect((await find(query))[0]).toBe(3);
});

test("an article takes two places at most, however many of its passages are best", async ({
  rig,
}) => {
  const long = Array.from(
    { length: 60 },
    (_, n) => `## Kettle ${n}\n\n${"Rinse the kettle. ".repeat(60)}`,
  ).join("\n\n");
  const { find } = await baseOf(rig, [long, ...[1, 2, 3].map((n) => `Parcel ${n} has a kettle.`)]);
  expect((await find("kettle")).sort()).toEqual([0, 0, 1, 2, 3]);
});

test("an index that an earlier release made is made again, in steps", async ({ rig }) => {
  const { object, find } = await baseOf(
    rig,
    Array.from({ length: 1200 }, (_, n) => `The KT-${n}.`),
  );
  object.db.exec(
    "DELETE FROM meta WHERE key = 'terms'; INSERT INTO words (words) VALUES ('delete-all')",
  );
  object.crash();
  expect([await find("KT7"), await find("KT1199")]).toEqual([[7], []]);
  await rig.clock.advance(10);
  expect(await find("KT1199")).toEqual([1199]);
});

test.for([
  ["They boil [1-3].", [1, 2, 3]],
  ["能烧水【2†L1-L4】，也能保温［1、3］。", [2, 1, 3]],
  ["In 30 days[1][2], or so [^3] [9].", [1, 2, 3]],
  ["It takes [2-5] days, on a scale of [0, 1], since [2024].", []],
  ["Use `list[1]` or items[2].id.\n```\nx = [3]\n```", []],
  ["Choose:\n[1] Refund\n- [2] Exchange", []],
])("%j cites %j", ([text, numbers]) => {
  expect(citationsIn(text, (number) => number <= 3).flatMap((mark) => mark.numbers)).toEqual(
    numbers,
  );
});

test("a message's sources are numbered from 1", () => {
  const sources = [12, 7, 8].map((source) => ({ source, document: `d${source}`, title: "" }));
  expect(numberedFromOne("A [12]. B [7-8], and `[7]`.", sources)).toMatchObject({
    text: "A [1]. B [2, 3], and `[7]`.",
    sources: [{ source: 1, document: "d12" }, { source: 2 }, { source: 3 }],
  });
});
