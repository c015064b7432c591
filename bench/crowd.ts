// Many tasks at once, each one call to a model that takes a second.
import { configFor, provider } from "./provider.ts";
import { medians } from "./timing.ts";
import { workerd } from "./workerd.ts";

export default async function crowd() {
  await using model = await provider();
  await using worker = await workerd();
  await worker.configure(configFor(model));
  let failures = 0;
  const one = async () => {
    const { body } = await worker.send("POST", "/v1/tasks?wait=60", {
      agent: "clerk",
      input: "wait=1000",
    });
    if (body.output !== "Done.") failures++;
  };
  const atOnce = (length) => () => Promise.all(Array.from({ length }, one));
  const { few, many } = await medians({ few: atOnce(100), many: atOnce(1000) }, 3);
  console.log(
    `100 tasks: ${few.toFixed(0)} ms. 1,000: ${many.toFixed(0)} ms, ${(many / few).toFixed(1)} times as long. ${failures} failed`,
  );
}
