import { expect, test } from "../support/index.ts";

const documentOf = (system) => ({ text: JSON.stringify({ system }) });
const systemOf = (rig) => JSON.parse(rig.tenant.versions.current().text).system;

/** A Worker hands over the config that it was deployed with. */
const offer = (rig, system, servingSince = rig.clock.time) =>
  rig.tenant.takeDeployed({ document: documentOf(system), servingSince });

test("a new Worker's config holds at once, while the Tenant still runs the old code", ({ rig }) => {
  offer(rig, "new");
  expect(systemOf(rig)).toBe("new");
  expect(rig.tenant.versions.list(1)).toMatchObject([{ by: "deploy" }]);
});

test("a Worker of the deploy before does not bring its config back", async ({ rig }) => {
  const longAgo = rig.clock.time;
  offer(rig, "old");
  await rig.clock.advance(3_600_000);
  offer(rig, "new");

  await rig.clock.advance(30_000);
  offer(rig, "old");
  await rig.clock.advance(240_000);
  offer(rig, "old", longAgo);
  expect(systemOf(rig)).toBe("new");
});

test("a rollback of the Worker brings back its config, as a new version", async ({ rig }) => {
  offer(rig, "old");
  offer(rig, "new");
  const newSince = rig.clock.time;
  await rig.clock.advance(120_000);
  offer(rig, "old");
  offer(rig, "new", newSince);
  expect([systemOf(rig), rig.tenant.versions.list(9).length]).toEqual(["old", 4]);
});

test("a rollback within a minute holds once the Tenant starts on its code", ({ rig }) => {
  offer(rig, "new");
  rig.tenantObject.crash();
  expect(rig.tenantObject.instance.versions.current().text).toBe("{}");
});

test("a deploy that leaves the file as it was does not undo a PUT", async ({ rig }) => {
  offer(rig, "deployed");
  rig.configure({ system: "put" });
  await rig.clock.advance(3_600_000);
  offer(rig, "deployed");
  expect(systemOf(rig)).toBe("put");
  offer(rig, "changed");
  expect(systemOf(rig)).toBe("changed");
});
