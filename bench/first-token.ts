// How much later a chat client sees its first token through Troika than straight from the model. If BASE_FOLDER
// names another checkout, with its packages installed, the two take turns.
import { setTimeout as sleep } from "node:timers/promises";
import { configFor, provider } from "./provider.ts";
import { median } from "./timing.ts";
import { workerd } from "./workerd.ts";

const LAPS = 101;

async function msToFirstToken(url, headers) {
  const body = JSON.stringify({
    model: "clerk",
    stream: true,
    messages: [{ role: "user", content: crypto.randomUUID() }],
  });
  const began = performance.now();
  let taken;
  for await (const text of (await fetch(url, { method: "POST", headers, body })).body.pipeThrough(
    new TextDecoderStream(),
  )) {
    if (text.includes("Done.")) taken ??= performance.now() - began;
  }
  return taken;
}

async function chatOn(worker, model) {
  const config = { ...configFor(model), userRate: { perMinute: 1000 } };
  config.agents.clerk.public = true;
  await worker.configure(config);
  const authorization = `Bearer ${(await worker.as("ann")).token}`;
  return (id) =>
    msToFirstToken(`${worker.url}/v1/chat/completions`, { authorization, "x-chat-id": id });
}

export default async function firstToken() {
  const root = process.env.BASE_FOLDER;
  await using model = await provider();
  await using worker = await workerd();
  await using base = root ? await workerd({}, { root }) : undefined;
  const chats = await Promise.all(
    [worker, base].filter(Boolean).map((each) => chatOn(each, model)),
  );
  const added = {
    "a new chat": chats.map(() => []),
    "the next turn of a chat": chats.map(() => []),
  };

  for (let lap = 0; lap < LAPS; lap++) {
    const direct = await msToFirstToken(`${model.origin}/chat/completions`);
    for (const laps of Object.values(added))
      for (const [at, chat] of chats.entries()) {
        laps[at].push((await chat(`${lap}`)) - direct);
        // A turn's reports follow its answer, and must not be in the next one's way.
        await sleep(40);
      }
  }
  for (const [name, laps] of Object.entries(added)) {
    const [now, before] = laps.map(median);
    const compared = before
      ? `, and ${before.toFixed(1)} ms in the base. The ratio is ${(now / before).toFixed(2)}`
      : "";
    console.log(`In ${name}: ${now.toFixed(1)} ms later${compared}`);
  }
}
