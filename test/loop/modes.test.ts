import { call, clerk, expect, status, test } from "../support/index.ts";

/** A model with one script for rounds, and one for side questions. */
function inMode(rig, mode, rounds, sides, agent = {}, answer = (_, n) => n) {
  const seen = { rounds: [], sides: [] };
  const main = rig.model(({ offered, messages }) => {
    const isRound = offered.length > 0;
    const [list, script] = isRound ? [seen.rounds, rounds] : [seen.sides, sides];
    const n = list.push(messages.at(isRound ? -1 : 0).content) - 1;
    return script[Math.min(n, script.length - 1)];
  });
  const act = rig.service(answer, { effect: "write", approval: "none", repeatable: true });
  rig.configure(clerk(main, { act }, { mode, ...agent }));
  return { seen, act, main };
}

test("plan works through a plan, and plans again when a step fails", async ({ rig }) => {
  const answer = (_, n) => (n === 1 ? status(404) : n);
  const { seen } = inMode(
    rig,
    "plan",
    [call("act", { n: 1 }), call("act", { n: 2 }), "Done."],
    ["PLAN A", "PLAN B"],
    {},
    answer,
  );
  expect((await rig.run("clerk")).output).toBe("Done.");
  // A plan is said once, and stays where it was said.
  expect(seen.rounds.map((said) => said.slice(-6))).toEqual(["PLAN A", "0", "PLAN B"]);
  expect(seen.sides[1]).toMatch(/has just failed:\nPLAN A/);
});

test("reflect criticises every third round and before it answers, and carries the lesson on", async ({
  rig,
}) => {
  const rounds = [...[1, 2, 3].map((n) => call("act", { n })), "Draft.", "Final."];
  const sides = [
    "Check the dates.",
    '{"pass": false, "reason": "Give the total."}',
    '{"pass": true}',
  ];
  const { seen } = inMode(rig, "reflect", rounds, sides);
  expect((await rig.run("clerk")).output).toBe("Final.");
  expect(seen.rounds.map((said) => said.includes("Check the dates."))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
  expect(seen.rounds[4]).toContain("Give the total.");
});

test("tree follows the best move, and backs up to one that it passed over", async ({ rig }) => {
  const sides = [
    { moves: ["north", "east", "south"] },
    { scores: [5, 9, 1] },
    { moves: ["deeper"] },
    { scores: [2, 8, 1] },
  ].map((each) => JSON.stringify(each));
  const { seen } = inMode(rig, "tree", [call("act"), "Done."], sides);
  expect((await rig.run("clerk")).output).toBe("Done.");
  expect(seen.rounds).toEqual([
    expect.stringMatching(/\nYour next move: east$/),
    expect.stringMatching(/back up\. Your next move: north$/),
  ]);
});

const THINKING = ["plan", "reflect", "tree"];

test.for(THINKING)("in %s, a call in a side question is not run", async (mode, { rig }) => {
  const { act } = inMode(rig, mode, ["Done."], [{ text: "yes", ...call("act") }]);
  expect([(await rig.run("clerk")).output, act.calls]).toEqual(["Done.", []]);
});

test.for(THINKING)("%s goes on when a side question fails", async (mode, { rig }) => {
  inMode(rig, mode, ["Done."], [status(401)]);
  expect((await rig.run("clerk")).output).toBe("Done.");
});

test.for(["react", ...THINKING])("%s is under the brakes and the budget", async (mode, { rig }) => {
  const sides = ['{"moves": ["a", "b"], "scores": [1, 2]}'];
  inMode(rig, mode, [call("act")], sides, {}, "same");
  expect((await rig.run("clerk")).reason.code).toBe("repeats");
  const { main } = inMode(rig, mode, [call("act")], sides, { limits: { modelCalls: 5 } });
  expect([(await rig.run("clerk")).reason.code, main.requests.length]).toEqual(["modelCalls", 5]);
});
