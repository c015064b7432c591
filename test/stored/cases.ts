import { call, clerk, flow, status } from "../../src/testing/index.ts";

const WRITE = { effect: "write", approval: "none" };

/**
 * The model and services that stored tasks were made with, and the config. A stored config has their
 * URLs, which go by the order of mounting: add to the end, and change nothing.
 */
export function storedWorld(rig) {
  const main = rig.model(({ prompt, results }) => {
    const [, tool] = /Use (\w+)/.exec(prompt);
    return results.length < 2
      ? call(results.length === 0 ? "find" : tool, { question: "Which?" })
      : "Done.";
  });
  const tools = {
    find: rig.service({ order: "A-1001", text: "字".repeat(400) }),
    gated: rig.service({ ok: true }, { effect: "write" }),
    shaky: rig.service(status(500), WRITE),
    slow: rig.service(status(202), { ...WRITE, callback: true }),
  };
  const config = clerk(main, tools, { tools: [...Object.keys(tools), "ask_user"] });
  config.agents.brief = {
    model: "main",
    tools: ["find"],
    limits: { modelCalls: 2 },
    onLimit: "ask",
  };
  const branches = { talk: { agent: "clerk" }, nap: { sleep: 60 }, ask: { human: "Well?" } };
  config.graphs = flow({ all: { parallel: branches } }, { output: "${state.all.talk}" });
  return { config, tools };
}

/** How each task is started, and what it then takes to finish it. */
export const CASES = {
  finished: { agent: "clerk", input: "Use find.", finish: (task) => task.say("Again.") },
  approval: { agent: "clerk", input: "Use gated.", finish: (task) => task.answer("approve") },
  question: {
    agent: "clerk",
    input: "Use ask_user.",
    finish: (task) => task.answer("reply", { value: "That." }),
  },
  limit: { agent: "brief", input: "Use find.", finish: (task) => task.answer("continue") },
  outcome: { agent: "clerk", input: "Use shaky.", finish: (task) => task.answer("happened") },
  callback: {
    agent: "clerk",
    input: "Use slow.",
    async finish(task, { callbackUrl }) {
      await task.callBack(
        { headers: new Headers({ "troika-callback": callbackUrl }) },
        { result: 1 },
      );
      return task.rest();
    },
  },
  graph: {
    agent: "flow",
    input: "Use find.",
    finish: (task) => task.answer("reply", { value: "Fine." }),
  },
};
