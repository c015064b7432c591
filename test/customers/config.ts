// This makes a shop's config from the features that a seed has switched on.

import { BARRED, FOLLOW_UP, OUTPUT_GUARD_MESSAGE } from "./marks.ts";
import { agentModel, guardModel, judgeModel, reviewModel } from "./models.ts";
import { readService, undoService, webhookUrl, writeService } from "./services.ts";
import type { Simulation } from "./simulation.ts";

export const RULE_REPLY = "Please be polite.";
export const GUARD_REPLY = "I can help only with the shop.";
export const RETENTION_DAYS = 2;

export function configFor(sim: Simulation) {
  const { dice } = sim;
  const config = {
    models: {
      main: agentModel(sim),
      guard: guardModel(sim),
      judge: judgeModel(sim),
      reviewer: reviewModel(sim),
    },
    review: sim.ifOn("reviews", {
      model: "reviewer",
      afterSeconds: dice.pick([5, 600]),
      topics: { orders: "Orders." },
    }),
    tools: toolsFor(sim),
    agents: { clerk: clerkFor(sim), writer: writerFor(sim) },
    graphs: { booking: bookingFor(sim) },
    knowledge: sim.ifOn("knowledge", { help: { description: "Searches the help centre." } }),
    visitors: sim.ifOn("visitors", {
      daily: { modelCalls: sim.isOn("budgets") ? dice.pick([6, 1000]) : 1000 },
      perHour: 1000,
      ttlSeconds: dice.pick([1, 30]) * 86_400,
    }),
    ...sim.ifOn("budgets", budgetFor(sim)),
    retentionDays: sim.ifOn("retention", RETENTION_DAYS),
    askTimeoutSeconds: dice.pick([undefined, undefined, 7200]),
    desk: {
      releaseAfterSeconds: dice.pick([3600, 86_400]),
      teams: sim.ifOn("teams", { billing: "Refunds." }),
    },
    webhooks: webhooksFor(sim),
    channels: sim.channels.entries(),
  };
  // This drops the keys of the features that are off, and turns the models into their settings.
  return JSON.parse(JSON.stringify(config));
}

const budgetFor = ({ dice }: Simulation) =>
  dice.pick([
    { userDaily: { modelCalls: dice.between(2, 10) } },
    { daily: { modelCalls: dice.between(4, 16) } },
    { limits: { modelCalls: dice.between(3, 10) }, onLimit: dice.pick(["stop", "ask"]) },
  ]);

function toolsFor(sim: Simulation) {
  const parameters = {
    type: "object",
    properties: { order: { type: "string" }, amount: { type: "number" } },
  };
  const caps = sim.ifOn("caps", { writes: { max: sim.dice.between(1, 6) } });
  const payment = (name: string, approval: string) => ({
    description: "Moves money.",
    parameters,
    approval,
    grounded: sim.ifOn("grounding", ["order"]),
    caps,
    judge: sim.ifOn("judges of calls", { model: "judge", criteria: "Was asked for." }),
    http: writeService(sim, name),
  });
  const approvers = [sim.ifOn("user approvals", "user"), sim.ifOn("staff approvals", "staff")];
  return {
    find_order: { description: "Finds it.", parameters, effect: "read", http: readService(sim) },
    credit: payment("credit", "none"),
    read_cart: { description: "Reads it.", parameters, client: true },
    add_to_cart: {
      description: "Adds it.",
      parameters,
      client: true,
      effect: "write",
      approval: "none",
    },
    refund: { ...payment("refund", "staff"), team: sim.ifOn("teams", "billing") },
    pay: payment("pay", "user"),
    charge: { approval: "none", caps, http: writeService(sim, "charge") },
    uncharge: { approval: "none", caps, effect: "idempotent", http: undoService(sim) },
    confirm: {
      approval: sim.dice.pick(["none", ...approvers.filter(Boolean)]),
      caps,
      http: writeService(sim, "confirm", 0.3),
    },
  };
}

/** These settings are the same for the agent and the graph that customers talk to. */
function frontDoorFor(sim: Simulation) {
  const guards = [
    sim.ifOn("guards by rule", { rule: "!text.contains('rude')", reply: RULE_REPLY }),
    sim.ifOn("guards by model", { model: "guard", criteria: "On topic.", reply: GUARD_REPLY }),
  ];
  return {
    public: true,
    visitors: sim.isOn("visitors"),
    files: sim.isOn("files"),
    guards: guards.filter(Boolean),
  };
}

function clerkFor(sim: Simulation) {
  const tools = [
    "find_order",
    "credit",
    sim.ifOn("staff approvals", "refund"),
    sim.ifOn("user approvals", "pay"),
    sim.ifOn("hand-off", "hand_off"),
    sim.ifOn("ask_user", "ask_user"),
    sim.ifOn("user memory", "remember"),
    sim.ifOn("knowledge", "help"),
    sim.ifOn("client tools", "read_cart"),
    sim.ifOn("client tools", "add_to_cart"),
    sim.ifOn("graphs as tools", "booking"),
  ];
  return {
    ...frontDoorFor(sim),
    model: "main",
    tools: tools.filter(Boolean),
    outputGuards: outputGuardsFor(sim),
    whileWaiting: sim.ifOn("answers during a wait", "answer"),
    memory: sim.ifOn("user memory", "user"),
    followUp: sim.ifOn("follow-ups", { afterSeconds: sim.dice.pick([50, 7200]), input: FOLLOW_UP }),
  };
}

const outputGuardsFor = (sim: Simulation) =>
  sim.ifOn("output guards", [
    { rule: `!text.contains('${BARRED}')`, message: OUTPUT_GUARD_MESSAGE },
    { model: "judge", criteria: "Is modest." },
  ]);

function writerFor(sim: Simulation) {
  const tools = [sim.ifOn("hand-off", "hand_off"), sim.ifOn("ask_user", "ask_user")];
  return { model: "main", tools: tools.filter(Boolean), outputGuards: outputGuardsFor(sim) };
}

function bookingFor(sim: Simulation) {
  const { dice } = sim;
  const input = { order: "${input}" };
  const undo = sim.ifOn("undo", { tool: "uncharge", input: { id: "${result.id}" } });
  const human = (who: string) =>
    dice.chance(0.6) && sim.ifOn("human nodes", { human: "Is this right?", for: who });
  const steps = Object.entries({
    charge: { tool: "charge", input, undo },
    check: human("user"),
    review: human("staff"),
    confirm: { tool: "confirm", input, undo },
    write: { agent: "writer", history: dice.chance(0.5), stream: dice.chance(0.5) },
  }).filter(([, node]) => node);
  const nodes = steps.map(([name, node], index) => [
    name,
    { ...node, next: steps[index + 1]?.[0] },
  ]);
  return {
    ...frontDoorFor(sim),
    description: "Books a delivery.",
    input: { type: "string" },
    start: "charge",
    nodes: Object.fromEntries(nodes),
  };
}

function webhooksFor(sim: Simulation) {
  const secret = `whsec_${btoa("a secret of thirty-two characters")}`;
  const webhook = (events: string[], isForStaff: boolean) => ({
    url: webhookUrl(sim, isForStaff),
    secret,
    events,
  });
  return [
    sim.ifOn("webhooks", webhook(["message.added"], false)),
    sim.ifOn("webhooks of notes", webhook(["note.added", "ask.opened"], true)),
  ].filter(Boolean);
}
