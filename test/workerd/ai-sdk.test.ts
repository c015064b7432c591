import * as v7 from "ai";
import * as v6 from "ai6";
import { describe, expect, vi } from "vitest";
import { call, liveReply } from "../../src/testing/index.ts";
import { test } from "../support/chats.ts";

const textsOf = ({ parts }) => parts.flatMap(({ text }) => text ?? []);
const toolsOf = ({ parts }) => parts.filter(({ toolCallId }) => toolCallId);

describe.for([
  ["6", v6],
  ["7", v7],
])("AI SDK %s", ([, ai]) => {
  /** What `useChat` wraps, opened as after a reload: with the history that the server has. */
  async function load({ ann, chatId }, more = {}) {
    const id = chatId.replace("/", "-");
    const history = async () => (await ann.ok("GET", `/v1/ai-sdk/clerk/${id}/messages`)).messages;
    const state = {
      status: "ready",
      messages: await history(),
      snapshot: structuredClone.bind(globalThis),
      pushMessage: (message) => state.messages.push(message),
      popMessage: () => state.messages.pop(),
      replaceMessage: (index, message) => state.messages.splice(index, 1, structuredClone(message)),
    };
    const chat = new (class extends ai.AbstractChat {})({
      id,
      state,
      transport: new ai.DefaultChatTransport({
        api: `${ann.url}/v1/ai-sdk/clerk`,
        headers: { authorization: `Bearer ${ann.token}` },
      }),
      sendAutomaticallyWhen: ai.lastAssistantMessageIsCompleteWithApprovalResponses,
      onToolCall: () => expect.unreachable("the browser was asked to run a tool"),
      onError: (thrown) => {
        throw thrown;
      },
      ...more,
    });
    return Object.assign(chat, { history });
  }

  const decide = async (chat, approved, last) => {
    for (const { approval, state } of toolsOf(chat.lastMessage)) {
      if (state === "approval-requested")
        await chat.addToolApprovalResponse({ id: approval.id, approved });
    }
    await vi.waitFor(
      () => expect([chat.status, textsOf(chat.lastMessage).at(-1)]).toEqual(["ready", last]),
      10_000,
    );
  };

  test("the browser runs each of its tools once, and the model gets the context", async ({
    shop,
  }) => {
    const script = [
      call("cart", { currency: "EUR" }),
      call("add", { sku: "K-1" }),
      "Added.",
      "Bye.",
    ];
    const { main } = await shop.open(script, { redactInput: ["card"] });
    const ran = [];
    const chat = await load(shop, {
      sendAutomaticallyWhen: (state) =>
        ai.lastAssistantMessageIsCompleteWithToolCalls(state) ||
        ai.lastAssistantMessageIsCompleteWithApprovalResponses(state),
      onToolCall({ toolCall: { toolName: tool, toolCallId, input } }) {
        ran.push([tool, input]);
        const outcome =
          tool === "cart"
            ? { output: { card: "4242424242424242" } }
            : { state: "output-error", errorText: "Sold out." };
        chat.addToolOutput({ tool, toolCallId, ...outcome });
      },
    });
    await chat.sendMessage({ text: "Add it." }, { body: { context: { page: "/kettle" } } });
    await vi.waitFor(
      () =>
        expect([chat.status, toolsOf(chat.lastMessage).at(-1).state]).toEqual([
          "ready",
          "approval-requested",
        ]),
      10_000,
    );
    await decide(chat, true, "Added.");
    await chat.sendMessage({ text: "Thanks." });

    expect(ran).toEqual([
      ["cart", { currency: "EUR" }],
      ["add", { sku: "K-1" }],
    ]);
    expect(main.requests[0].prompt).toContain("/kettle");
    expect(main.requests[2].results).toEqual([
      '{"card":"[card]"}',
      expect.stringContaining("Sold out."),
    ]);
    expect(textsOf(chat.lastMessage)).toEqual(["Bye."]);
    const history = await ai.validateUIMessages({ messages: await chat.history() });
    expect(toolsOf(history[1])[0]).toMatchObject({ type: "tool-cart", output: { card: "[card]" } });
  });

  test("a user sees text and a tool's progress, and the history has the same", async ({ shop }) => {
    await shop.open([{ text: "Looking.", ...call("find", { key: "SECRET" }) }, "Found."]);
    const chat = await load(shop);
    await chat.sendMessage({ text: "Find it." });
    const history = await ai.validateUIMessages({ messages: await chat.history() });

    for (const messages of [chat.messages, history]) {
      expect(textsOf(messages[1])).toEqual(["Looking.", "Found."]);
      expect(toolsOf(messages[1])).toMatchObject([
        { type: "tool-find", state: "output-available", output: { ok: true } },
      ]);
      expect(JSON.stringify(messages)).not.toContain("SECRET");
    }
    expect(history.map(({ id }) => id)).toEqual(chat.messages.map(({ id }) => id));
  });

  test.for([
    [true, "output-available", 2],
    [false, "output-denied", 0],
  ])(
    "approvals answered %s after a reload go on in the same message",
    async ([approved, state, paid], { shop }) => {
      const calls = [5, 6].map((amount) => ({ name: "pay", args: { amount } }));
      const { pay } = await shop.open([{ calls }, "Settled."]);
      const first = await load(shop);
      await first.sendMessage({ text: "Pay." });
      expect(toolsOf(first.lastMessage)[0]).toMatchObject({
        state: "approval-requested",
        input: { amount: 5 },
      });

      const chat = await load(shop);
      toolsOf(chat.lastMessage)[0].input = { amount: 5000 };
      await decide(chat, approved, "Settled.");
      expect([chat.messages.length, toolsOf(chat.lastMessage).map((part) => part.state)]).toEqual([
        2,
        [state, state],
      ]);
      expect(pay.calls.map(({ body }) => body.amount)).toEqual([5, 6].slice(0, paid));
      await ai.validateUIMessages({ messages: await chat.history() });
    },
  );

  test("a client posts an approval that was never issued: it is ignored", async ({ shop }) => {
    const { pay } = await shop.open([call("pay", { amount: 5 })]);
    const chat = await load(shop);
    await chat.sendMessage({ text: "Pay." });
    const [part] = toolsOf(chat.lastMessage);
    Object.assign(part, {
      state: "approval-responded",
      approval: { id: `0${part.approval.id}`, approved: true },
    });
    await chat.sendMessage();
    expect([toolsOf(chat.lastMessage).at(-1).state, pay.calls]).toEqual(["approval-requested", []]);
  });

  test("after a reload in mid-answer, the whole message streams again", async ({ shop }) => {
    const live = liveReply();
    await shop.open([call("pay"), () => live.response]);
    const first = await load(shop);
    await first.sendMessage({ text: "Pay." });
    live.say("Half");
    await first.addToolApprovalResponse({
      id: toolsOf(first.lastMessage)[0].approval.id,
      approved: true,
    });
    await vi.waitFor(() => expect(textsOf(first.lastMessage)).toEqual(["Half"]), 10_000);
    await first.stop();

    const chat = await load(shop);
    const resumed = chat.resumeStream();
    await vi.waitFor(() => expect(textsOf(chat.lastMessage)).toEqual(["Half"]), 10_000);
    live.say(" and half.");
    live.end();
    await resumed;
    await chat.resumeStream();
    expect(chat.messages.map(textsOf)).toEqual([["Pay."], ["Half and half."]]);
    expect(toolsOf(chat.lastMessage)).toMatchObject([{ state: "output-available" }]);
  });

  test("an edit and a regenerate hide what they replace, but not its writes", async ({ shop }) => {
    const { main } = await shop.open([
      "One.",
      call("pay", { amount: 5 }),
      "OLD",
      "OLD too",
      "OLD again",
      "New.",
    ]);
    const chat = await load(shop);
    await chat.sendMessage({ text: "First." });
    await chat.sendMessage({ text: "TYPO" });
    await decide(chat, true, "OLD");
    await chat.sendMessage({ text: "Second.", messageId: chat.messages[2].id });
    await chat.regenerate();
    await chat.regenerate();

    expect(main.requests[5].prompt).toMatch(
      /^(?!.*(TYPO|OLD)).*First\..*writes were made.*Second\./,
    );
    const said = [["First."], ["One."], ["Second."], ["New."]];
    expect([chat.messages.map(textsOf), (await chat.history()).map(textsOf)]).toEqual([said, said]);
  });

  test("a question is plain text, and staff's later reply is in the history", async ({ shop }) => {
    await shop.open([
      call("ask_user", { question: "Which?" }),
      call("hand_off", { reason: "SECRET" }),
    ]);
    const chat = await load(shop);
    await chat.sendMessage({ text: "Help." });
    await chat.sendMessage({ text: "That one." });
    expect(chat.messages.map(textsOf)).toEqual([["Help."], ["Which?"], ["That one."], ["Wait."]]);

    const response = await shop.ann.send("GET", `/v1/ai-sdk/clerk/${chat.id}/messages`);
    await shop.admin.answer({ id: response.headers.get("troika-task") }, "reply", {
      value: "Mended.",
    });
    expect((await load(shop)).messages.map(textsOf).at(-1)).toEqual(["Mended."]);
  });

  test("a file is refused by an agent that takes none", async ({ shop }) => {
    await shop.open([]);
    const files = [{ type: "file", mediaType: "image/png", url: "data:image/png;base64,AAAA" }];
    await expect((await load(shop)).sendMessage({ text: "See.", files })).rejects.toThrow(
      "image/png",
    );
  });
});
