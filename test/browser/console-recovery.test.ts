import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { troikaFor } from "../support/cli.ts";
import { call, clerk } from "../support/index.ts";
import { startWorker } from "../support/server.ts";
import { accessibilityFaults, conversation, test } from "./browser.ts";

test("a restored deployment says that it is in recovery, and warns of a call from the backup", async ({
  open,
  admin,
  world,
  onTestFinished,
}) => {
  const pay = world.service({}, { effect: "write", approval: "staff" });
  await admin.configure(clerk(world.model([call("pay")]), { pay }));
  const task = await admin.run("clerk", "Pay.", { "troika-user": "ann" });
  await using folder = await mkdtempDisposable(join(tmpdir(), "troika-"));
  const [restored] = await Promise.all([startWorker(), troikaFor(admin)(["backup", folder.path])]);
  onTestFinished(() => restored.close());
  const troika = troikaFor(restored.admin);
  await troika(["restore", folder.path]);

  const page = await open(restored.admin, { baseURL: restored.admin.url });
  await page.goto(`/console#/inbox/${task.id}`);
  const banner = page.getByRole("complementary", { name: "Restore" });
  expect(await banner.innerText()).toMatch(/In recovery.*backup of \d.*troika restore --finish/);
  await page.getByText("This call may already have been made.").waitFor();
  await expect.poll(conversation(page)).toContain("Restored from a backup.");
  expect(await accessibilityFaults(page)).toEqual([]);

  await troika(["restore", "--finish"]);
  await Promise.all([page.waitForResponse(/v1\/restore$/), page.reload()]);
  await page.getByRole("link", { name: "Audit" }).click();
  await expect
    .poll(() => page.getByRole("table").innerText())
    .toMatch(/Ended the recovery.*Restored the backup of \d.*Began a backup/s);
  expect(await banner.count()).toBe(0);
});

test("the audit log tells of a single sign-on in words", async ({ page }) => {
  const entry = { action: "staff.signedIn", role: "staff", teams: ["billing", "leads"] };
  const entries = [{ ...entry, at: "2026-03-04T05:06:07.000Z", by: "ida" }];
  await page.route("**/v1/audit*", (route) => route.fulfill({ json: { entries, cursor: null } }));
  await page.getByRole("link", { name: "Audit" }).click();
  await page.getByText("Signed in by single sign-on, as staff, in billing, leads").waitFor();
});
