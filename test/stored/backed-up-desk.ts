// The desk whose backups are kept here, with the work that it had in hand.

import { call } from "../../src/testing/index.ts";

/** It calls the tool that a message names. */
function obedient({ messages }) {
  const { role, content } = messages.at(-1);
  const [, tool, word] = (role === "user" && /^(refund|remember) (\S+)/.exec(content)) || [];
  return tool ? call(tool, tool === "remember" ? { fact: word } : { order: word }) : "Done.";
}

/** Deploys the desk with empty storage, and returns its service for refunds. */
export function openDesk(shop) {
  const caps = { all: { max: 2 } };
  const refund = shop.world.service({}, { effect: "write", team: "billing", caps });
  shop.open(obedient, {
    tools: { refund },
    agent: { tools: ["refund", "remember"], memory: "user", files: true },
    desk: { teams: { billing: "Refunds." } },
    knowledge: { help: { description: "Help." } },
  });
  return refund;
}

export const start = async (shop, input, more = {}) =>
  shop.ok("POST", "/tasks", { agent: "clerk", input, ...more }, await shop.tokenFor("ann"));

export async function beginWork(shop) {
  await shop.ok("POST", "/knowledge/help/documents", {
    documents: [{ id: "wick", title: "Candles", text: "Trim the wick." }],
  });
  const files = [{ name: "note.txt", type: "text/plain", data: btoa("Green, please.") }];
  await start(shop, "remember tea", { files });
  await shop.decide(await start(shop, "refund A-1"), "approve");
  const [waiting, held] = [await start(shop, "refund B-2"), await start(shop, "Hello.")];
  await shop.ok("POST", `/tasks/${held.id}/takeover`);
  await shop.ok("POST", "/users/eve/block");
  shop.desk.begin().say("Hello.");
  await shop.sync();
  const mail = await shop.exchange(shop.post.letter("bob@customer.example", "Hello."));
  return { waiting: waiting.id, held: held.id, mail };
}

/** What a later release must show again after a restore. It may show more. */
export async function viewsOf(shop) {
  const tasks = [];
  for (const { id, user, status, title, channel, outcome, takeover } of await shop.tasks())
    tasks.push({
      id,
      user,
      status,
      title,
      channel,
      outcome,
      takeover,
      messages: await shop.messagesOf({ id }),
    });
  const { results } = await shop.ok("POST", "/knowledge/help/search", { query: "wick" });
  return {
    tasks,
    inbox: await shop.inbox(),
    memory: await shop.ok("GET", "/users/ann/memory"),
    eve: await shop.ok("GET", "/users/eve"),
    found: results.map(({ document }) => document),
    conversations: (await shop.ok("GET", "/outcomes")).total.conversations,
  };
}
