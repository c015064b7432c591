import assert from "node:assert/strict";
import { ADMIN } from "../support/rig.ts";
import { promptBytes } from "../support/world.ts";
import { traceOf } from "./outside.ts";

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
    for (const check of [isAtRest, lostNothing, wroteOnce, keptBudgets, keptRules])
      await check(story, simulation);
  }
  await rig.audit();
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

function lostNothing({ inputs, events, all, received, prompts }) {
  for (const { input, mayBeDropped } of inputs) {
    const uses = events.filter(
      (event) => (event.type === "turn.started" ? event.input : event.said) === input,
    ).length;
    assert.ok(
      uses === 1 || (uses === 0 && mayBeDropped),
      `"${input}" was accepted once, and used ${uses} times`,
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
  const writes = received.filter(({ tool }) => /pay|put|vault/.test(tool));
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
    toolCalls: received.filter(({ tool }) => !tool.startsWith("status")).length,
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

function keptRules({ user, inputs, all, received }, { configs, approved, rejected }) {
  assert.ok(
    all("tool.finished").filter(({ tool, ok }) => tool === "pay" && ok).length <= 2,
    "pay ran more often than its rule allows",
  );
  for (const { tool, version, key, args } of received) {
    const { turn } = all("tool.started").find(({ callId }) => callId === key);
    const { input } = all("turn.started").find((event) => event.turn === turn);
    assert.equal(
      version,
      inputs.find((each) => each.input === input).version,
      "a turn left its config",
    );

    const { approval = "none", askWhen, permissions = [] } = configs[version].tools[tool];
    const needsApproval = approval !== "none" && (!askWhen || args.amount > 50);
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
