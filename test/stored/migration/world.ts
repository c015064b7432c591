import { call, clerk } from "../../../src/testing/index.ts";

/**
 * The models and services that the stored chat was made with, and its config. The stored config has
 * their URLs, which go by the order of mounting, so change nothing here.
 */
export function chatWorld(rig) {
  let pages = 0;
  const main = rig.model(({ messages }) => {
    const request = messages.findLast(({ role }) => role === "user").content.split("\n")[0];
    if (request.startsWith("Read") && ++pages % 8 > 0) return call("look", { page: pages });
    if (request.startsWith("Refund") && messages.at(-1).role !== "tool") return call("refund");
    return `Re: ${request}`;
  });
  const cheap = rig.model((_, n) => `Summary ${n}.`);
  const look = rig.service(({ body }) => `page ${body.page} `.repeat(170));
  const refund = rig.service({ receipt: "R-900" }, { effect: "write" });
  const context = { maxTokens: 2000, model: "cheap" };
  rig.configure({ ...clerk(main, { look, refund }, { context }), models: { main, cheap } });
  return { main, refund };
}

/** Sends a message as a chat client does. One under a known id and a new attempt is an edit. */
export async function chat(task, caller, said) {
  const { id, rig } = task;
  const identity = { id, traceId: id, origin: "https://troika.test", agent: "clerk", chat: "chat" };
  const config = rig.tenant.versions.current();
  await task.object.instance.chat(caller, { ...identity, config, history: [], said });
  return task.rest();
}
