import { seal } from "../../src/harness/user-secrets.ts";
import { call, clerk, expect, test, user } from "../support/index.ts";

function open(rig, settings = {}) {
  rig.env.TROIKA_ADMIN_KEY = "first";
  const find = rig.service(({ headers }) => ({ echo: headers.get("x-key") }), settings);
  find.config.http.headers = { "x-key": "${user.secrets.SHOP}" };
  const main = rig.model(({ messages }) =>
    messages.at(-1).role === "tool" ? "Done." : call("find"),
  );
  rig.configure(clerk(main, { find }));
  const ann = { ...user("ann"), secrets: seal({ SHOP: "hush-hush" }, rig.env) };
  return { ann, find, result: () => main.requests.at(-1).results.at(-1) };
}

test("a secret lasts through a wait, is masked, is in no view, and is stored only sealed", async ({
  rig,
}) => {
  const { ann, find, result } = open(rig, { approval: "staff" });
  const task = await rig.run("clerk", "Go.", ann);
  task.object.crash();
  await task.answer("approve");
  expect([find.calls[0].headers.get("x-key"), result()]).toEqual([
    "hush-hush",
    '{"echo":"[secret]"}',
  ]);
  expect(JSON.stringify(await task.events())).not.toContain(ann.secrets);
  expect(
    JSON.stringify(
      ["journal", "texts"].map((table) => task.object.db.prepare(`SELECT * FROM ${table}`).all()),
    ),
  ).not.toContain("hush");
});

test("a fork, another sender's turn and a changed admin key each fail the call, and say why", async ({
  rig,
}) => {
  const { ann, find, result } = open(rig);
  const task = await rig.run("clerk", "Go.", ann);
  await task.fork({ seq: 4 });
  expect(result()).toContain("user.secrets.SHOP");
  await task.say("Again.");
  expect(result()).toContain("user.secrets.SHOP");
  rig.env.TROIKA_ADMIN_KEY = "second";
  await task.say("Again.", {}, ann);
  expect([result(), find.calls.length]).toEqual([
    expect.stringContaining("admin key has changed"),
    1,
  ]);
});

test("secrets are for a tool's headers alone, and a user's own token needs hosts", ({ rig }) => {
  const secret = "${user.secrets.token}";
  const http = { url: `https://shop.example/${secret}`, headers: { a: secret }, body: secret };
  const config = clerk(
    rig.model("Hi.", { headers: { a: secret } }),
    { find: { http } },
    { instructions: secret },
  );
  expect(
    rig
      .issuesIn(config)
      .map(({ path }) => path)
      .sort(),
  ).toEqual([
    "agents.clerk.instructions",
    "models.main.headers.a",
    "tools.find.http.body",
    "tools.find.http.headers.a",
    "tools.find.http.url",
  ]);
});
