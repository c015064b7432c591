// What a chat costs the one Tenant, with every feature on that tells it anything.

import { setTimeout as sleep } from "node:timers/promises";
import { configFor, provider } from "./provider.ts";
import { workerd } from "./workerd.ts";

const [CHATS, TURNS] = [100, 3];

export default async function tenant() {
  await using model = await provider();
  await using worker = await workerd({ METERED: true });
  const { models, tools, agents } = configFor(model);
  const budget = { modelCalls: 1e6 };
  const clerk = {
    ...agents.clerk,
    public: true,
    tools: ["look", "help", "remember", "hand_off"],
    memory: "user",
    guards: [{ rule: "text.size() < 500", reply: "Shorter, please." }],
    outputGuards: [{ grounded: ["ids"] }],
    followUp: { afterSeconds: 3600, input: "Ask again." },
  };
  await worker.configure({
    models,
    tools,
    agents: { clerk },
    knowledge: { help: { description: "Help." } },
    daily: budget,
    userDaily: budget,
    runningTasks: 50,
    retentionDays: 30,
    review: { model: "main" },
    webhooks: [{ url: `${model.origin}/tool`, events: ["turn.ended"], body: { page: 1 } }],
  });
  await worker.ok("GET", "/meters");

  for (let chat = 0; chat < CHATS; chat++) {
    const headers = { "troika-user": `user-${chat}` };
    const input = `Where is my order number ${chat}? rounds=1`;
    const { id } = await worker.run("clerk", input, headers);
    for (let turn = 1; turn < TURNS; turn++)
      await worker.ok("POST", `/v1/tasks/${id}/messages?wait=25`, { input }, headers);
  }
  await sleep(1000);
  const { requests, rowsWritten, bytes } = (await worker.ok("GET", "/meters")).Tenant;
  const perTurn = (count) => (count / CHATS / TURNS).toFixed(2);
  console.log(
    `A turn makes ${perTurn(requests)} calls to the Tenant, and writes ${perTurn(rowsWritten)} rows there.`,
  );
  console.log(`A chat of ${TURNS} turns leaves ${(bytes / CHATS / 1000).toFixed(1)} kB.`);
}
