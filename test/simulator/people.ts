import assert from "node:assert/strict";
import { isRefusal } from "../../src/task/access.ts";
import { staff, user } from "../../src/testing/index.ts";
import { digest } from "../../src/util/text.ts";
import { FOR_STAFF, STAFF_REPLY } from "./outside.ts";

const SAM = staff("sam");

/** What users and staff do to tasks, with their own record of what was accepted. */
export class People {
  /**
   * One for each task: its `user`, its `kind`, and the `inputs` that it accepted. An input has the
   * config's version at the time and, once an edit has replaced it, the `seq` before and after that.
   */
  sessions = [];
  deleted = [];
  /** The calls that somebody tried to approve, and those whose rejection was accepted. */
  approved = new Set();
  rejected = new Set();
  /** The arguments that staff gave a call, by its id. */
  edited = new Map();
  #simulation;
  #texts = 0;

  constructor(simulation) {
    this.#simulation = simulation;
  }

  /** Each is a thing that somebody might do next to this task. */
  choicesFor(session) {
    const { dice, mix } = this.#simulation;
    const answer = async () => {
      const ask = dice.pick((await persist(() => session.task.view())).asks);
      return ask && this.answer(session, ask);
    };
    const steer = () => persist(() => session.task.try(dice.pick(["pause", "resume", "resume"])));
    const always = [answer, answer, answer, answer, answer, steer, () => this.#cancel(session)];
    const rare = dice.pick([
      () => this.#fork(session),
      () => this.#delete(session),
      () => this.start("side call"),
      () => this.#actAsStaff(session),
      () => this.#actAsStaff(session),
    ]);
    const say = () => this.#say(session);
    const edit = () => this.#edit(session);
    const speech = { task: [say, say], chat: [say, say, say, edit, edit] }[session.kind] ?? [];
    const extras = [() => this.#rate(session), () => this.#actAsStaff(session)];
    if (mix.hasFeatures) speech.push(...extras, extras[1]);
    const talk = Array(mix.speechWeight).fill(speech).flat();
    return [...always, ...talk, ...(dice.chance(0.4) ? [rare] : [])];
  }

  async start(kind) {
    const { dice, mix } = this.#simulation;
    const session = this.#open(kind, dice.pick([user("ann"), user("bob", ["vault"])]));
    session.agent = kind === "side call" ? "clerk" : dice.pick(mix.agents);
    this.#simulation.mayCrash(session.task);
    if (kind !== "task") return this.#say(session);
    const start = { ...this.#identity(session), ...this.#message(session) };
    accepted(await persist(() => session.task.object.instance.start(session.user, start)));
  }

  /** Two people may answer at once. Of a write in doubt, both tell the truth. */
  async answer(session, ask) {
    const { dice, outside } = this.#simulation;
    const happened = outside.hasHappened(ask.callId);
    if (ask.kind === "outcome" && happened === undefined) return;
    const truthful = ask.decisions.filter(
      (each) => ask.kind !== "outcome" || (each === "happened") === happened,
    );
    const decisions = [
      dice.chance(0.5) ? truthful[0] : dice.pick(truthful),
      ...(dice.chance(0.3) ? [dice.pick(truthful)] : []),
    ];
    const taken = await Promise.all(decisions.map((each) => this.#decide(session, ask, each)));
    assert.ok(taken.filter(Boolean).length <= 1, "two answers to one ask were both accepted");
  }

  async #decide({ task, user: owner, kind }, ask, decision) {
    const { chance, between } = this.#simulation.dice;
    const by = ask.for === "user" && kind !== "fork" && chance(0.8) ? owner : SAM;
    const answer = { askId: ask.id, decision, note: by === SAM ? FOR_STAFF : undefined };
    if (decision === "reply") answer.value = ask.for === "user" ? this.#text() : "Replied.";
    if (decision === "approve") this.approved.add(ask.callId);
    if (decision === "approve" && by === SAM && chance(0.3))
      answer.value = { ...ask.args, amount: between(1, 100) };

    const isTaken = !isRefusal(await persist(() => task.try("answer", answer, by)));
    if (isTaken && decision === "reject") this.rejected.add(ask.callId);
    if (isTaken && decision === "approve" && answer.value)
      this.edited.set(ask.callId, answer.value);
    return isTaken;
  }

  #open(kind, owner) {
    const session = { kind, task: this.#simulation.rig.newTask(), user: owner, inputs: [] };
    this.sessions.push(session);
    return session;
  }

  #identity({ task, agent }) {
    return { id: task.id, traceId: digest(task.id), origin: "https://troika.test", agent };
  }

  /** Each text has an identifier of its own, by which it is found in a prompt. */
  #text() {
    return `About SAID${++this.#texts}X.${" And more.".repeat(this.#simulation.dice.pick([0, 0, 60]))}`;
  }

  #message(session) {
    const { rig, configs } = this.#simulation;
    const input = this.#text();
    session.inputs.push({ input, version: configs.length - 1 });
    return {
      input,
      config: rig.tenant.versions.current(),
      once: { key: input, hash: input },
    };
  }

  async #say(session) {
    if (session.kind === "task") {
      const ifBusy = this.#simulation.dice.pick(["queue", "queue", "interrupt"]);
      const message = { ...this.#message(session), ifBusy };
      return accepted(await persist(() => session.task.try("send", message, session.user)));
    }
    const text = this.#text();
    session.inputs.push(accepted(await this.#chat(session, { id: digest(text), text })));
  }

  /** A client that edits or regenerates a message forgets all that came after it. */
  async #edit(session) {
    const { dice } = this.#simulation;
    const standing = session.inputs.filter(({ replaced }) => !replaced);
    const old = dice.chance(0.5) ? standing.at(-1) : dice.pick(standing);
    const text = dice.chance(0.5) ? old.input : this.#text();
    const seqOf = async () => (await persist(() => session.task.view())).seq;

    const before = await seqOf();
    const sent = await this.#chat(session, { id: old.id, text, attempt: `${before}` });
    // An answer to a question cannot be changed, and a regenerate that comes too soon is a repeat.
    if (isRefusal(sent) || sent.seq === old.seq) return;
    const replaced = { before, after: await seqOf() };
    for (const each of standing.slice(standing.indexOf(old)))
      Object.assign(each, { replaced, mayBeDropped: true });
    session.inputs.push(sent);
  }

  async #chat(session, said) {
    const { rig, configs } = this.#simulation;
    const { task, kind } = session;
    const request = {
      ...this.#identity(session),
      ...(kind === "chat" ? { chat: "chat" } : { aside: true }),
      config: rig.tenant.versions.current(),
      history: [],
      said,
    };
    const reading = await persist(() => task.object.instance.chat(session.user, request));
    if (isRefusal(reading)) return reading;
    return { id: said.id, input: said.text, seq: reading.sent.seq, version: configs.length - 1 };
  }

  async #rate({ task, user: owner }) {
    const { messages = [] } = await persist(() => task.query("messages"));
    const rating = this.#simulation.dice.pick(["up", "down"]);
    return persist(() => task.try("rate", { messageId: messages.at(-1)?.id ?? "", rating }, owner));
  }

  #actAsStaff(session) {
    const [name, request] = this.#simulation.dice.pick([
      ["takeOver", { releaseAfterSeconds: 10 }],
      ["takeOver", { releaseAfterSeconds: 86_400 }],
      ["reply", { text: STAFF_REPLY }],
      ["reply", { text: FOR_STAFF, note: true }],
      ["release", {}],
    ]);
    return persist(() => session.task.try(name, request, SAM));
  }

  #cancel({ task, inputs, user: owner, kind }) {
    for (const input of inputs) input.mayBeDropped = true;
    const by = kind === "fork" || this.#simulation.dice.chance(0.5) ? undefined : owner;
    return persist(() => task.try("cancel", undefined, by));
  }

  async #fork(original) {
    const { rig, dice } = this.#simulation;
    const { instance } = original.task.object;
    const seq = dice.between(1, (await original.task.view()).seq);
    const id = digest(`task ${rig.tasks.length}`);
    const caller = { ...SAM, permissions: "all" };
    const copy = await instance.query("copy", caller, { seq, id, traceId: digest(id) });
    if (isRefusal(copy)) return;
    const fork = this.#open("fork", original.user);
    fork.agent = original.agent;
    fork.inputs = original.inputs.map(({ replaced, ...input }) => ({
      ...input,
      mayBeDropped: true,
      // The fork knows nothing of later edits, and may have only the first half of one.
      replaced: replaced?.before < seq && {
        ...replaced,
        after: replaced.after > seq ? Infinity : replaced.after,
      },
    }));
    await fork.task.object.instance.adopt(caller, structuredClone(copy));
    this.#simulation.mayCrash(fork.task);
  }

  async #delete(session) {
    if (this.sessions.length === 1) return;
    // A task is not deleted while a write is unsettled. If it must first undo its work, its turn is cancelled.
    for (const input of session.inputs) input.mayBeDropped = true;
    if ((await persist(() => session.task.object.instance.delete()))?.status === 409) return;
    this.sessions.splice(this.sessions.indexOf(session), 1);
    this.deleted.push({ ...session, requestsBefore: this.#simulation.outside.received.length });
  }
}

function accepted(result) {
  assert.ok(!isRefusal(result), `a message was refused: ${result.error?.message}`);
  return result;
}

/** A client sends its request again if the object dies under it. */
export async function persist(request) {
  try {
    return await request();
  } catch (thrown) {
    if (thrown.message !== "The object was reset.") throw thrown;
    return persist(request);
  }
}
