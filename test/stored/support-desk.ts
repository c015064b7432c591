// A deployment that uses what format 1 lacked. All of its objects are stored together, in mid-work.

import { seal } from "../../src/harness/user-secrets.ts";
import { call, clerk, flow, staff, status, user } from "../../src/testing/index.ts";
import { upload } from "../support/files.ts";

export const ENV = { TROIKA_ADMIN_KEY: "stored", HOOK_SECRET: "whsec_c3RvcmVk" };
export const ann = user("ann");
export const sam = { ...staff("sam"), claims: { name: "Sam" } };

/**
 * Mounts the models and services, and gives the config. A stored config has their URLs, which go by
 * the order of mounting: add to the end, and change nothing. `isUp` mends the services that failed.
 */
export function deskWorld(rig, isUp) {
  const main = rig.model(
    ({ messages }) => {
      const { role, content } = messages.at(-1);
      const [, tool, text] =
        (role === "user" && /Use (\w+): ([^.]*)/.exec(JSON.stringify(content))) || [];
      return tool ? call(tool, tool === "help" ? { query: text } : { fact: text }) : "Done [1].";
    },
    { accepts: ["image"] },
  );
  const baseUrl = rig.mount(async (request) => {
    const { input } = await request.json();
    const data = input.map((text) => ({ embedding: /undo|back/.test(text) ? [1, -1] : [-1, 1] }));
    return Response.json({ data });
  });
  const write = { effect: "write", approval: "none" };
  const pay = rig.service(
    { receipt: "R-1" },
    { effect: "write", show: { title: "${result.receipt}" } },
  );
  pay.config.http.headers = { "x-key": "${user.secrets.KEY}" };
  const hold = rig.service({ hold: "H-1" }, write);
  const release = rig.service(isUp ? {} : status(400), write);
  const hook = rig.service(isUp ? {} : status(500));
  const agent = { tools: ["help", "remember", "pay"], files: true, memory: "user" };
  const undo = { tool: "release", input: { hold: "${result.hold}" } };
  const config = {
    ...clerk(main, { pay, hold, release }, agent),
    models: { main, embedder: { baseUrl, model: "any" } },
    knowledge: { help: { description: "Articles.", embedding: "embedder", results: 1 } },
    graphs: flow({ hold: { tool: "hold", undo, next: "no" }, no: { fail: "Sold out." } }),
    schedules: { daily: { cron: "0 9 * * *", agent: "clerk", input: "Good morning." } },
    userDaily: { modelCalls: 100 },
    runningTasks: 10,
    webhooks: [{ url: hook.url, secret: "${env.HOOK_SECRET}", when: "data.user == 'bob'" }],
  };
  return { config, main, pay, release, hook };
}

/** Does the work whose state is stored, and returns its tasks by name. */
export async function beginDeskWork(rig) {
  rig.configure(deskWorld(rig, false).config);
  const articles = [
    { id: "returns", title: "Returns", text: "Send it back within 30 days.", format: "text" },
    { id: "hours", title: "Hours", text: "We open at nine.", format: "text" },
  ];
  await rig.serviceObject("knowledge", "help").instance.put(articles);
  await rig.clock.advance(60_000);

  const chat = await rig.run("clerk", "Use help: nine.", ann, { files: [upload("kettle.png")] });
  await chat.say("Use remember: likes oolong.", {}, ann);
  const { messages } = await chat.query("messages");
  await chat.change("rate", { messageId: messages[1].id, rating: "up", comment: "Good." }, ann);
  await chat.change("takeOver", { releaseAfterSeconds: 86_400 }, sam);
  await chat.try("reply", { text: "A note.", note: true }, sam);
  await chat.say("Hello, Sam.", {}, ann);

  const secrets = seal({ KEY: "ann's own key" }, ENV);
  const approval = await rig.run("clerk", "Use pay: now.", { ...ann, secrets });
  const undoing = await rig.run("flow", "Go.", ann);
  await (await rig.run("clerk", "Hi.", user("bob"))).object.instance.delete();
  rig.tenant.restrict("bob", "blocked", "admin");
  await rig.clock.advance(1000);
  return { chat, approval, undoing };
}
