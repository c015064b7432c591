import { expect } from "vitest";
import { test } from "../support/chats.ts";

test("a list names the parameter that was meant, and lets one that begins with _ through", async ({
  shop: { admin },
}) => {
  const { status, body } = await admin.send("GET", "/v1/tasks?staus=done");
  expect([status, body.error.issues]).toEqual([
    400,
    [{ path: "staus", message: 'unknown parameter. Did you mean "status"?' }],
  ]);
  await admin.ok("GET", "/v1/tasks?status=done&_=1");
  await admin.ok("GET", "/v1/agents?_t=1");
});

test("every route that says it lists refuses a parameter that it does not know", async ({
  shop: { admin },
}) => {
  const { paths } = await admin.ok("GET", "/openapi.json");
  const lists = Object.keys(paths).filter(
    (path) =>
      paths[path].get &&
      /^Lists |\/(messages|events)$/m.test(`${paths[path].get.summary}\n${path}`),
  );
  expect(lists).toContain("/v1/schedules");
  for (const path of lists) {
    const { body } = await admin.send("GET", `${path.replace(/\{\w+\}/g, "x")}?nonsense=1`);
    expect(body.error?.issues, path).toMatchObject([{ path: "nonsense" }]);
  }
});
