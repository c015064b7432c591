// How much later a chat client sees its first token through Troika than straight from the model.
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

export default async function firstToken() {
  await using model = await provider();
  await using worker = await workerd();
  const config = { ...configFor(model), userRate: { perMinute: 1000 } };
  config.agents.clerk.public = true;
  await worker.configure(config);
  const url = `${worker.url}/v1/chat/completions`;
  const authorization = `Bearer ${(await worker.as("ann")).token}`;
  const added = { "a new chat": [], "the next turn of a chat": [] };
  for (let lap = 0; lap < LAPS; lap++) {
    const direct = await msToFirstToken(`${model.origin}/chat/completions`);
    for (const laps of Object.values(added))
      laps.push((await msToFirstToken(url, { authorization, "x-chat-id": `${lap}` })) - direct);
  }
  for (const [name, laps] of Object.entries(added))
    console.log(`In ${name}: ${median(laps).toFixed(1)} ms later`);
}
