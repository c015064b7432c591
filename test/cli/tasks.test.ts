import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { test } from "../support/chats.ts";
import { troikaFor } from "../support/cli.ts";
import { call } from "../support/index.ts";
import { client } from "../support/server.ts";

test("token, tasks and trace lead from a user to a task's runs", async ({
  shop: { admin, open },
}) => {
  await open([call("find"), "Found."]);
  const troika = troikaFor(admin);
  const lee = client(admin.url, (await troika(["token", "lee"])).out.trim());
  const task = await lee.run("clerk");
  await expect.poll(async () => (await lee.ok("GET", "/v1/tasks")).tasks[0]?.status).toBe("done");

  const [listed, traced, refused] = await Promise.all([
    troika(["tasks", "--user", "lee", "--json"]),
    troika(["trace", task.id]),
    troikaFor(lee)(["trace", task.id]),
  ]);
  expect(JSON.parse(listed.out).tasks).toMatchObject([{ id: task.id }]);
  expect(traced.out).toMatch(/^turn 1 clerk {2}done.*├ tool find {2}done/s);
  expect(refused).toMatchObject({ code: 1, err: expect.stringContaining("403") });
});

test("token warns of a team that the config lacks", async ({ shop: { admin } }) => {
  await admin.configure({ desk: { teams: { billing: "Payments.", leads: "Refunds." } } });
  const teams = ["--team", "biling", "--team", "leads"];
  const { code, err } = await troikaFor(admin)(["token", "sam", "--role", "staff", ...teams]);
  expect([code, err]).toEqual([
    0,
    'warning: no team in desk.teams "biling". Did you mean "billing"?\n',
  ]);
});

test("trace follows a trace's pages to the last", async ({ shop: { admin, open } }) => {
  await open([call("find"), "Found."]);
  const { id } = await admin.run("clerk");
  let pages = 0;
  // This server asks for short pages, where the Worker itself would page only a very large trace.
  const paging = createServer(async (request, response) => {
    pages++;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(await admin.ok("GET", `${request.url}&limit=2`)));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void paging.close());
  await once(paging, "listening");

  const url = `http://127.0.0.1:${paging.address().port}`;
  const { out } = await troikaFor({ url, token: admin.token })(["trace", id, "--json"]);
  expect([JSON.parse(out), pages]).toEqual([await admin.ok("GET", `/v1/tasks/${id}/trace`), 3]);
});
