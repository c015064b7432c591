import assert from "node:assert/strict";
import { test as base } from "vitest";
import { clerk } from "../../src/testing/index.ts";
import { listen, startWorker } from "./server.ts";

/** Gives each test a `shop` in workerd, with two users and a chat id that are its own. */
export const test = base.extend({
  running: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest finds a fixture's needs in this pattern
    async ({}, use) => {
      const [worker, world] = await Promise.all([startWorker(), listen()]);
      await use({ worker, world });
      await worker.close();
      world.close();
      assert.deepEqual(world.faults, []);
    },
    { scope: "worker" },
  ],
  async shop({ running: { worker, world }, task }, use) {
    const { admin } = worker;
    // Tests share the Worker, so a user who was shared too would run out of messages.
    const [ann, bob] = await Promise.all(
      ["ann", "bob"].map((name) => admin.as(`${name}-${task.id}`)),
    );

    /** `find` is a read with a secret result. `pay` needs the user's approval. `cart` and `add` run in the browser. */
    async function open(script, more = {}) {
      const main = world.model(script);
      const find = world.service({ margin: "SECRET" });
      const pay = world.service({ receipt: "SECRET" }, { effect: "write", approval: "user" });
      const cart = { description: "Reads the cart.", client: true };
      const add = { ...cart, effect: "write", approval: "user" };
      const tools = ["find", "pay", "cart", "add", "ask_user", "hand_off"];
      const config = clerk(main, { find, pay, cart, add }, { tools });
      config.agents.hidden = { model: "main" };
      const notices = { waiting: "Wait.", stopped: "Stopped.", failed: "Failed." };
      await admin.configure({ ...config, notices, cors: ["https://shop.example"], ...more });
      return { main, find, pay };
    }
    await use({ admin, ann, bob, world, open, chatId: `chat/${task.id}` });
  },
});
