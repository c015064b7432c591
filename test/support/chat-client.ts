import { user } from "../../src/testing/index.ts";

const ann = user("ann");

/** Sends as Ann's chat client does. A known id under a new attempt is an edit or a regenerate. */
export function chatWith(rig, agent) {
  const task = rig.newTask();
  const start = {
    id: task.id,
    traceId: task.id,
    origin: "https://troika.test",
    agent,
    history: [],
  };
  let attempts = 0;
  async function send(id, text) {
    const said = { id, text, attempt: `${attempts++}` };
    const config = rig.tenant.versions.current();
    const reading = await task.object.instance.chat(ann, { ...start, config, said });
    await task.rest();
    const frames = await Array.fromAsync(task.object.instance.reply(ann, reading));
    return frames.flatMap(({ data }) => data.text ?? []).join(" ");
  }
  return { task, send };
}
