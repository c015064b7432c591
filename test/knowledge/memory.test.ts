import { userRecordOf } from "../../src/features/user-memory/run.ts";
import { LIMITS } from "../../src/util/limits.ts";
import { call, clerk, expect, staff, test, user } from "../support/index.ts";

const ann = user("ann");
const recordOf = (rig) => rig.serviceObject("user", userRecordOf("ann")).instance;

/** The model does as it is told: "remember: X" and "forget: X" are calls. */
function open(rig) {
  const main = rig.model(({ messages }) => {
    const [, tool, fact] =
      (messages.at(-1).role === "user" && /^(\w+): (.*)/.exec(messages.at(-1).content)) || [];
    return tool ? call(tool, { fact }) : "Done.";
  });
  rig.configure(clerk(main, {}, { tools: ["remember"], memory: "user" }));
  return { main, prompt: () => main.requests.at(-1).prompt };
}

test("a fact reaches its user's later tasks and nobody else's, until it is forgotten", async ({
  rig,
}) => {
  const { prompt } = open(rig);
  await rig.run("clerk", "remember: likes oolong", ann);
  for (const other of [user("bob"), staff("ann")]) {
    await rig.run("clerk", "Hi.", other);
    expect(prompt()).not.toContain("oolong");
  }
  const later = await rig.run("clerk", "Hi.", ann);
  expect(prompt()).toContain("oolong");
  await rig.run("clerk", "forget: likes oolong", ann);
  await later.say("Again.", {}, ann);
  expect(prompt()).not.toContain("oolong");
});

test("a fact from another chat is added to the end, so that the prompt only grows", async ({
  rig,
}) => {
  const { main, prompt } = open(rig);
  const task = await rig.run("clerk", "Hi.", ann);
  const before = main.requests.at(-1).messages;
  await recordOf(rig).facts({ add: "lives in Oslo" });
  await task.say("Again.", {}, ann);
  await task.say("And again.", {}, ann);
  expect(main.requests.at(-1).messages.slice(0, before.length)).toEqual(before);
  expect(prompt().match(/Oslo/g)).toHaveLength(1);
});

test("a full memory takes no more, and the model is told", async ({ rig }) => {
  const { prompt } = open(rig);
  for (let n = 0; n < LIMITS.userFacts; n++) await recordOf(rig).facts({ add: `fact ${n}` });
  await rig.run("clerk", "remember: one more", ann);
  expect(prompt()).toContain("Forget one first");
  expect(await recordOf(rig).facts()).toHaveLength(LIMITS.userFacts);
});

test("a fork keeps nothing, from whichever event it begins", async ({ rig }) => {
  open(rig);
  const task = await rig.run("clerk", "remember: likes oolong", ann);
  await recordOf(rig).facts({ remove: "likes oolong" });
  for (let seq = 3; seq <= task.seq; seq++) await task.fork({ seq });
  expect(await recordOf(rig).facts()).toEqual([]);
});
