import { LIMITS } from "../../src/util/limits.ts";
import { ADMIN, clerk, expect, flow, liveReply, never, test } from "../support/index.ts";

const MINUTE_MS = 60_000;

/** Makes every call to these methods hang. Returns a function that lets later calls through. */
function silence(object, methods = methodsOf(object)) {
  for (const name of methods) object[name] = never;
  return () => {
    for (const name of methods) delete object[name];
  };
}

const methodsOf = (object) =>
  Object.getOwnPropertyNames(Object.getPrototypeOf(object)).filter(
    (name) => !["constructor", "alarm"].includes(name),
  );

const listed = (rig) => rig.tenant.index.tasks(ADMIN, { limit: 10 }).tasks;
const greeter = (rig) => rig.configure({ graphs: flow({ say: { value: "Hi." } }) });

test("a task whose Gate is silent sends nothing, and finishes once the Gate answers", async ({
  rig,
}) => {
  const find = rig.service({}, { rate: { concurrency: 1 } });
  await rig.configure({ tools: { find }, graphs: flow({ step: { tool: "find" } }) }).run("flow");
  const recover = silence(rig.gates.get("tools.find").instance);
  const task = await rig.start("flow");
  await rig.clock.advance(5 * MINUTE_MS);
  expect(find.calls).toHaveLength(1);

  recover();
  expect([(await task.rest()).status, find.calls.length]).toEqual(["done", 2]);
});

test("a task whose Tenant is silent finishes, and is listed once the Tenant answers", async ({
  rig,
}) => {
  const recover = silence(greeter(rig).tenant, ["report"]);
  const task = await rig.run("flow");
  await rig.clock.advance(5 * MINUTE_MS);
  expect([task.status, listed(rig)]).toEqual(["done", []]);

  recover();
  await rig.clock.advance(120 * MINUTE_MS);
  expect(listed(rig)).toMatchObject([{ id: task.id, status: "done" }]);
});

test("a task that is deleted while its Tenant is silent is wiped once the Tenant answers", async ({
  rig,
}) => {
  const task = await greeter(rig).run("flow");
  const recover = silence(rig.tenant, ["forget"]);
  await task.object.instance.delete();
  await rig.clock.advance(5 * MINUTE_MS);

  recover();
  await rig.clock.advance(120 * MINUTE_MS);
  expect([listed(rig), task.object.bytes]).toEqual([[], 0]);
});

test.for([
  ["is complete", true, ({ reply }) => reply.end()],
  ["loses its task", false, ({ task }) => task.object.instance.delete()],
  ["outlasts its stream", false, ({ rig }) => rig.clock.advance(LIMITS.streamMs)],
])("a chat reply that %s has an end: %s", async ([, hasEnd, happen], { rig }) => {
  const reply = liveReply();
  const main = rig.model([() => reply.response, never], { retries: 10, timeoutSeconds: 600 });
  const task = await rig.configure(clerk(main, {}, { limits: { seconds: 86_400 } })).start("clerk");
  const [{ seq }] = await task.events("message.added");
  const parts = Array.fromAsync(task.object.instance.reply(ADMIN, { after: 0, sent: { seq } }));
  reply.say("Half");
  await task.look();

  await happen({ rig, reply, task });
  await rig.clock.flush();
  expect(JSON.stringify(await parts)).toContain("Half");
  expect((await parts).some(({ data }) => data.type === "end")).toBe(hasEnd);
});
