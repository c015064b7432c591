import assert from "node:assert/strict";
import { parentPath } from "../../src/run/tree.ts";
import { ADMIN, promptBytes } from "../../src/testing/index.ts";
import { digest } from "../../src/util/text.ts";
import { dayOf } from "../../src/util/time.ts";
import { forgotNothing, inputTakenAt, keptPause, keptQuiet, keptSecrets } from "./conversation.ts";
import { traceOf } from "./outside.ts";

const CHECKS = [
  isAtRest,
  lostNothing,
  wroteOnce,
  undidOnce,
  keptBudgets,
  keptRules,
  toldReceivers,
  forgotNothing,
  keptSecrets,
  keptPause,
  keptQuiet,
  answeredApart,
];

/** Sets each task's journal against what the outside world saw. */
export async function checkPromises(simulation) {
  const { rig, outside } = simulation;
  for (const session of simulation.sessions) {
    const task = await session.task.look();
    const events = await task.events();
    const story = {
      ...session,
      events,
      all: (type) => events.filter((event) => event.type === type),
      received: outside.received.filter(({ traceId }) => traceId === task.traceId),
      prompts: outside.model.requests.filter(({ headers }) => traceOf(headers) === task.traceId),
    };
    for (const check of CHECKS) await check(story, simulation);
  }
  for (const session of simulation.people.deleted) isGone(session, simulation);
  keptDailyBudgets(simulation);
  keptCap(simulation);
  await rig.audit();
}

/** Goes by what the model was sent, over all tasks, the deleted ones too. */
function keptDailyBudgets({ configs: [{ daily, userDaily }], outside, sessions, people }) {
  const userOf = new Map(
    [...sessions, ...people.deleted].map(({ task, user, kind }) => [
      digest(task.id),
      kind === "fork" ? "staff" : user.id,
    ]),
  );
  for (const [limits, ownerOf] of [
    [daily, () => "the tenant"],
    [userDaily, ({ traceId }) => userOf.get(traceId)],
  ]) {
    const groups = Map.groupBy(
      outside.modelCalls,
      (each) => `${ownerOf(each)} on day ${dayOf(each.at)}`,
    );
    for (const [name, calls] of limits ? groups : []) {
      if (name.startsWith("staff")) continue;
      const used = {
        modelCalls: calls.length,
        tokens: calls.reduce((sum, { tokens }) => sum + tokens, 0),
      };
      for (const [measure, most] of Object.entries(limits))
        assert.ok(used[measure] <= most, `${name} used ${used[measure]} ${measure}, of ${most}`);
    }
  }
}

/** The writes never passed the cap, and in the end it counts just those that stand. */
function keptCap({ configs: [{ tools }], outside, sessions, people, rig }) {
  const { max } = tools.pay.caps?.money ?? {};
  if (!max) return;
  assert.ok(
    outside.mostStanding <= max,
    `writes of ${outside.mostStanding} passed a cap of ${max}`,
  );
  // A deletion gives nothing back, and nor does a fork that undoes its original's write.
  if (people.deleted.length > 0 || sessions.some(({ kind }) => kind === "fork")) return;
  const [, ledger] = [...rig.services].find(([name]) => name.startsWith("caps ")) ?? [];
  const counted = ledger?.db.prepare("SELECT total(used) AS used FROM totals").get().used ?? 0;
  assert.equal(counted, outside.totalStanding, "the cap does not count the writes that stand");
}

function isAtRest({ task, all }, { rig }) {
  assert.equal(task.object.alarmAt, undefined, "a task at its end has an alarm");
  assert.equal(all("turn.ended").length, task.turn, "a turn never ended");
  const [listed] = rig.tenant.index.tasks(ADMIN, { traceId: task.traceId, limit: 1 }).tasks;
  assert.deepEqual([listed?.status, listed?.asks], [task.status, []], "the Tenant is out of date");
  assert.ok(
    all("turn.ended").every(({ reason }) => reason?.code !== "internal"),
    "a turn met a bug",
  );
}

/** A message settles no approval that was not the last thing asked. It joins the transcript, and the approval is put again. */
const wordsThatAskAgain = ({ type }, { message } = {}) =>
  type === "ask.closed" && message?.role === "user" && !message.queued
    ? message.content
    : undefined;

function lostNothing({ inputs, events, all, received, prompts }) {
  // A regenerate sends the same text again.
  for (const [input, same] of Map.groupBy(inputs, (each) => each.input)) {
    const uses = events.filter(
      (event, at) =>
        (inputTakenAt(event, events) ?? event.said ?? wordsThatAskAgain(event, events[at - 1])) ===
        input,
    ).length;
    assert.ok(
      uses <= same.length && uses >= same.filter((each) => !each.mayBeDropped).length,
      `"${input.slice(0, 20)}" was accepted ${same.length} times, and used ${uses} times`,
    );
  }
  assert.ok(prompts.length <= all("model.started").length, "a model call left unrecorded");
  for (const [key, sent] of Map.groupBy(received, ({ key }) => key)) {
    assert.ok(
      sent.length <= all("tool.started").filter(({ callId }) => callId === key).length,
      "a tool call left unrecorded",
    );
  }
}

function wroteOnce({ all, received }, { outside }) {
  const writes = received.filter(({ tool }) => /pay|put|vault|back/.test(tool));
  for (const { tool, key, args } of writes) {
    const effects = outside.effects.get(key) ?? 0;
    assert.ok(effects <= 1, `${tool} happened ${effects} times`);
    const finished = all("tool.finished").find(({ callId }) => callId === key);
    assert.equal(
      finished?.ok,
      effects === 1,
      `${tool} happened ${effects} times, but the task believes otherwise`,
    );
    const again = writes.find(
      (other) => args.intent && other.args.intent === args.intent && other.key !== key,
    );
    assert.equal(again, undefined, `one call to ${tool} was sent under two keys`);
  }
}

/** A write that happened is undone just if some graph around it did not end as done, and then once, unless staff were asked. */
function undidOnce({ all, received }, { outside }) {
  const happened = (test) =>
    new Set(
      received
        .filter(test)
        .map(({ key }) => key)
        .filter((key) => outside.effects.has(key)),
    );
  for (const key of happened(({ args }) => args.hasUndo)) {
    const { turn, path } = all("tool.finished").find(({ callId }) => callId === key);
    const isDue = all("run.ended").some(
      (run) =>
        run.kind === "graph" &&
        run.status !== "done" &&
        run.turn === turn &&
        path.startsWith(`${run.path}/`),
    );
    const undos = happened(({ args }) => args.of === key).size;
    const wasAsked = all("ask.opened").some(
      (event) =>
        event.turn === turn &&
        event.ask.kind === "undo" &&
        event.ask.message.startsWith(`${parentPath(path)} `),
    );
    assert.ok(
      undos === Number(isDue) || (isDue && undos === 0 && wasAsked),
      `a write was undone ${undos} times, of ${Number(isDue)}`,
    );
  }
}

async function keptBudgets({ task, all, received, prompts }, { configs }) {
  const continued = new Set(
    all("ask.answered").flatMap(({ askId, decision }) => (decision === "continue" ? askId : [])),
  );
  function within(limits, used, isOwnAsk) {
    for (const [name, amount] of Object.entries(used)) {
      const extra = all("ask.opened").filter(
        (event) => continued.has(event.ask.id) && event.ask.reason.code === name && isOwnAsk(event),
      );
      const allowed = (limits[name] ?? Infinity) * (1 + extra.length);
      assert.ok(amount <= allowed + 1e-9, `${amount} ${name} were used, of ${allowed}`);
    }
  }
  const measured = ({ inputTokens, outputTokens, ...usage }) => ({
    ...usage,
    tokens: inputTokens + outputTokens,
  });
  function walk(run) {
    const isOwnAsk = ({ turn, path }) => turn === run.turn && path === run.path;
    if (run.limits && run.kind !== "turn") within(run.limits, measured(run.usage), isOwnAsk);
    run.children.forEach(walk);
  }

  const seenOutside = {
    modelCalls: prompts.length,
    toolCalls: received.filter(({ tool }) => !/^(status|back)/.test(tool)).length,
  };
  for (const used of [seenOutside, measured(task.usage)])
    within(configs[0].limits, used, ({ path }) => !path);
  (await task.query("trace")).turns.forEach(walk);
  for (const { body } of prompts.filter(({ body }) => body.tools)) {
    const version = /Version (\d+)/.exec(body.messages[0].content)[1];
    const bounds = Object.values(configs[version].agents).map(
      ({ context }) => context?.maxTokens ?? 24_000,
    );
    assert.ok(promptBytes(body) <= 4 * Math.max(...bounds), "a prompt was over its bound");
  }
}

/** An agent that answers during a wait only reads, and the agent that waits does nothing meanwhile. */
function answeredApart({ agent, events }) {
  let answering;
  for (const { type, path = "", effect, by } of agent === "clerk" ? events : []) {
    if (type === "run.started" && /^clerk#\d+$/.test(path)) answering = path;
    if (!answering) continue;
    const isInside = path.startsWith(`${answering}/`);
    assert.ok(
      !isInside || (type !== "ask.opened" && (effect ?? "read") === "read"),
      "an answer during a wait did more than read",
    );
    assert.ok(
      isInside || !/^(model|tool).started/.test(type),
      "a decision took effect in mid-answer",
    );
    // A turn that is being stopped settles its writes at once.
    if (
      /^(run.ended|task.cancelled|run.stopping)$/.test(type) &&
      (by || path === answering || !path)
    )
      answering = undefined;
  }
}

function toldReceivers({ task, kind, events }, { configs, outside }) {
  const isListed = ({ type }) => type === "ask.opened" || type === "turn.ended";
  const isReal = configs[0].webhooks.length > 0 && (kind === "task" || kind === "chat");
  const told = outside.webhooks.flatMap(({ data }) => (data.taskId === task.id ? data.seq : []));
  assert.deepEqual(
    new Set(told),
    new Set(isReal ? events.filter(isListed).map(({ seq }) => seq) : []),
    "the webhooks are not the task's events",
  );
}

function isGone({ task, requestsBefore }, { rig, outside }) {
  const traceId = digest(task.id);
  assert.deepEqual(
    task.object.db.prepare("SELECT name FROM sqlite_master").all(),
    [],
    "a deleted task has storage",
  );
  assert.deepEqual(
    rig.tenant.index.tasks(ADMIN, { traceId, limit: 1 }).tasks,
    [],
    "a deleted task is listed",
  );
  const late = outside.received.slice(requestsBefore).filter((sent) => sent.traceId === traceId);
  assert.ok(
    late.every(({ tool }) => !/pay|put|vault|back/.test(tool)),
    "a deleted task made a write",
  );
}

function keptRules({ user, kind, inputs, all, received }, { configs, people }) {
  const { approved, rejected, edited } = people;
  assert.ok(kind !== "side call" || received.length === 0, "a side call ran a tool");
  assert.ok(
    all("tool.finished").filter(({ tool, ok }) => tool === "pay" && ok).length <= 2,
    "pay ran more often than its rule allows",
  );
  for (const { tool, version, key, args } of received) {
    const { turn } = all("tool.started").find(({ callId }) => callId === key);
    const { input } = all("turn.started").find((event) => event.turn === turn);
    assert.ok(
      inputs.some((each) => input.endsWith(each.input) && each.version === version),
      "a turn left its config",
    );
    assert.deepEqual(args, edited.get(key) ?? args, `${tool} did not get staff's arguments`);

    const { approval = "none", askWhen, permissions = [] } = configs[version].tools[tool];
    const isForkedWrite = kind === "fork" && /pay|put|vault|back/.test(tool);
    const needsApproval = isForkedWrite || (approval !== "none" && (!askWhen || args.amount > 50));
    assert.notEqual(tool, "unlisted", "a tool that no agent lists was called");
    assert.ok(
      permissions.every((each) => user.permissions.includes(each)),
      `${tool} ran without its permission`,
    );
    assert.ok(tool !== "pay" || args.amount <= 90, "pay ran against its rule");
    assert.ok(
      !rejected.has(key) && (approved.has(key) || !needsApproval),
      `${tool} ran without approval`,
    );
  }
}
