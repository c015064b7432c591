import { expect, test } from "vitest";
import { Configs } from "../../src/config/configs.ts";
import { extensionsOf } from "../../src/config/extensions.ts";
import { FEATURES } from "../../src/features/index.ts";
import { Tenant } from "../../src/tenant/tenant.ts";
import { FakeClock, FakeObject } from "../../src/testing/index.ts";

const configs = new Configs(extensionsOf(FEATURES));
const [FIRST, EDITED, SECOND] = ["1", "2", "3"].map((system) => JSON.stringify({ system }));

/** Returns a way to deploy a file to one Tenant, which gives its versions. */
function deployment() {
  let deployed: string;
  const tenant = new FakeObject(
    new FakeClock(),
    (storage, clock) =>
      new Tenant({ storage, clock, configs, features: FEATURES, deployed: { text: deployed } }),
  );
  return (file) => {
    deployed = file;
    tenant.crash();
    return tenant.instance.versions;
  };
}

test("a deploy with an unchanged file keeps what was put since", () => {
  const deploy = deployment();
  const put = deploy(FIRST).put({ text: EDITED }, { by: "admin" });
  expect(deploy(FIRST).current()).toEqual(put);
});

test("a deploy with a changed file counts as a PUT, and so does rolling it back", () => {
  const deploy = deployment();
  deploy(FIRST).put({ text: EDITED }, { by: "admin" });
  expect(deploy(SECOND).current()).toEqual({ version: expect.stringMatching(/^3-/), text: SECOND });
  expect(deploy(FIRST).current()).toEqual({ version: expect.stringMatching(/^4-/), text: FIRST });
});

test("putting the current document again makes no new version", () => {
  const versions = deployment()(FIRST);
  const before = versions.current();
  expect(versions.put({ text: FIRST }, { by: "admin" })).toEqual(before);
});

test("a comment makes a version, so a second save from the same one is told", () => {
  const versions = deployment()(FIRST);
  const { version } = versions.put({ text: FIRST, source: 'system: "1"\n' }, { by: "admin" });
  const change = { by: "admin", expected: version };
  const noted = versions.put({ text: FIRST, source: '# Why.\nsystem: "1"\n' }, change);
  expect(versions.put({ text: EDITED, source: 'system: "2"\n' }, change).status).toBe(412);
  expect(versions.find(version).source).not.toContain("Why");

  const fromWindows = '\uFEFF# Why.\r\nsystem: "1"\r\n\r\n';
  expect(versions.put({ text: FIRST, source: fromWindows }, { by: "admin" })).toEqual(noted);
  expect(versions.put({ text: FIRST }, { by: "admin" })).toEqual(noted);
});
