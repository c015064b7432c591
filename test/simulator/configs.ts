import { randomGraphs } from "../support/graphs.ts";

const CLERK_TOOLS = ["look", "pay", "put", "vault", "helper", "ask_user", "hand_off", "remember"];

/** Returns a function that makes the next version of a config. Limits stay the same in all. */
export function configMaker({ random, pick, between, maybe }, urls, mix) {
  const limit = (chance, settings) => maybe(chance * mix.limitsWeight, settings);
  const limits = () => ({
    ...limit(0.3, { modelCalls: between(1, 8) }),
    ...limit(0.3, { toolCalls: between(1, 6) }),
    ...limit(0.2, { tokens: between(500, 6000) }),
    ...limit(0.2, { costUsd: between(1, 8) / 1000 }),
    ...limit(0.1, { seconds: between(2, 20) }),
  });
  const bounds = { task: limits(), graph: limits(), agent: { rounds: between(2, 5), ...limits() } };
  const rate = () => maybe(0.15, { rate: { concurrency: 1, ...maybe(0.3, { perMinute: 2 }) } });
  const attempts = () => ({ retries: between(0, 2), timeoutSeconds: 5, ...rate() });
  const model = () => ({
    baseUrl: urls.model,
    model: "m",
    maxOutputTokens: 200,
    price: { input: 1, output: 2 },
    ...attempts(),
  });

  const daily = () => pick([{ modelCalls: between(2, 12) }, { tokens: between(2000, 9000) }]);
  const dailies = { ...limit(0.15, { daily: daily() }), ...limit(0.15, { userDaily: daily() }) };
  const webhooks = random() < 0.3 ? [{ url: urls.webhook, secret: "whsec_c2VjcmV0" }] : [];

  const capped = maybe(0.4, {
    caps: { money: { amount: "${args.amount}", max: between(60, 250) } },
  });

  return (version) => {
    // A service can tell from its URL which tool was called, and under which version.
    const tool = (name, url, settings) => ({
      http: { url: `${url}?tool=${name}&version=${version}` },
      ...attempts(),
      ...settings,
    });
    const write = (name, settings) =>
      tool(name, urls.write, {
        approval: pick(["none", "none", "staff", "user"]),
        ...maybe(0.4, { verify: "status" }),
        ...maybe(0.3, { callback: true, callbackSeconds: 20 }),
        ...capped,
        ...settings,
      });
    const agent = (tools) => ({
      model: "main",
      public: true,
      instructions: `Version ${version}.`,
      tools,
      limits: bounds.agent,
      whileWaiting: pick(["queue", "answer"]),
      mode: pick(["react", "react", "react", "plan", "reflect", "tree"]),
      ...maybe(0.15, { done: { judge: { model: "backup", criteria: "Good." } } }),
      ...maybe(mix.smallPromptChance, {
        context: { maxTokens: 1200, strategy: pick(["window", "summary", "recall"]) },
      }),
    });
    const guards = [
      { rule: "size(text) < 99", reply: "Too long." },
      { model: "backup", criteria: "Polite.", reply: "Be polite." },
    ];
    const feature = (settings) => (mix.hasFeatures ? maybe(0.5, settings) : {});
    const leaves = [
      { agent: "clerk", history: true },
      { agent: "clerk", history: true, stream: true },
      { human: "Which?", for: "user" },
      ...["look", "pay", "put", "vault"].map((name) => ({ tool: name, input: { amount: 60 } })),
      ...["pay", "put", "put"].map((name) => ({
        tool: name,
        input: { amount: 60, hasUndo: true },
        undo: { tool: "back", input: { of: "${result.done}" } },
      })),
    ];
    const graphs = randomGraphs(random, leaves);
    Object.assign(graphs.flow, {
      public: true,
      limits: bounds.graph,
      output: "Finished.",
      ...feature({ guards }),
    });

    return {
      limits: bounds.task,
      onLimit: pick(["stop", "ask"]),
      ...maybe(0.2, { askTimeoutSeconds: 30 }),
      ...maybe(0.15, { runningTasks: 1 }),
      webhooks,
      ...dailies,
      ...(mix.hasFeatures && { knowledge: { help: { description: "Searches." } } }),
      models: { main: { ...model(), ...maybe(0.5, { fallback: "backup" }) }, backup: model() },
      tools: {
        look: tool("look", urls.read, { effect: "read", ...maybe(0.3, { fallback: "peek" }) }),
        peek: tool("peek", urls.read, { effect: "read" }),
        status: tool("status", urls.verify, {
          effect: "read",
          ...maybe(0.3, { fallback: "status2" }),
        }),
        status2: tool("status2", urls.verify, { effect: "read" }),
        pay: write("pay", {
          require: "args.amount <= 90 && size(task.calls.filter(c, c.tool == 'pay' && c.ok)) < 2",
        }),
        put: write("put", { effect: "idempotent", ...feature({ grounded: ["amount"] }) }),
        vault: write("vault", {
          permissions: ["vault"],
          approval: "staff",
          askWhen: "args.amount > 50",
        }),
        back: write("back", { approval: pick(["none", "none", "staff"]) }),
        unlisted: write("unlisted"),
      },
      agents: {
        clerk: {
          ...agent([...CLERK_TOOLS, ...(mix.hasFeatures ? ["help"] : [])]),
          ...feature({ guards }),
          ...feature({ memory: "user" }),
          ...feature({ followUp: { afterSeconds: 5, input: "Ask how it went." } }),
        },
        helper: agent(["look", "pay"]),
      },
      graphs,
    };
  };
}
