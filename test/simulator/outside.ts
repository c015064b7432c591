import { chunk, never, promptBytes, sse, status } from "../../src/testing/index.ts";

/** Is in everything that no user may see. */
export const FOR_STAFF = "for-staff-only";
export const STAFF_REPLY = "Staff here.";

const TOOLS = [
  "look",
  "look",
  "pay",
  "pay",
  "put",
  "vault",
  "unlisted",
  "helper",
  "ask_user",
  "hand_off",
  "remember",
];

/** A built-in tool refuses any argument but its own. */
const BUILT_IN_ARGUMENTS = {
  helper: "input",
  ask_user: "question",
  hand_off: "reason",
  remember: "fact",
};

/** A model and services that misbehave, and keep their own books of what really happened. */
export class Outside {
  /** Every request to a tool: `{traceId, tool, version, key, args}`. */
  received = [];
  /** By key: how often a write took effect, and how many requests are yet to make it. */
  effects = new Map();
  underWay = new Map();
  /** The amount of each write that stands, by its key, and the most that they ever came to. */
  standing = new Map();
  mostStanding = 0;
  /** The body of each webhook that was taken. */
  webhooks = [];
  /** Every request to the model: `{traceId, at, tokens}`, where those are of its prompt, or 0 if it was refused. */
  modelCalls = [];
  /** The share of requests that go wrong. */
  trouble = 0;
  #rig;
  #dice;
  #mix;
  #intents = 0;

  /** `callBack` posts to the URL that a request carried. */
  constructor({ rig, dice, mix }, callBack) {
    this.#rig = rig;
    this.#dice = dice;
    this.#mix = mix;
    this.callBack = callBack;
    this.model = rig.model((request) => this.#reply(request));
    const serve = (answer) => rig.service((request) => answer(this.#note(request), request)).url;
    this.urls = {
      model: this.model.toJSON().baseUrl,
      read: serve(() => this.#read()),
      write: serve((sent, request) => this.#write(sent, request)),
      verify: serve(({ args }) => this.#verify(args.callId)),
      webhook: rig.service(({ body }) => this.#takeWebhook(body)).url,
    };
  }

  get totalStanding() {
    return this.standing.values().reduce((sum, amount) => sum + amount, 0);
  }

  /** Undefined while it may yet happen. */
  hasHappened(key) {
    if (this.effects.has(key)) return true;
    return this.underWay.get(key) > 0 ? undefined : false;
  }

  #note({ url, headers, key, body }) {
    const query = new URL(url).searchParams;
    const sent = {
      traceId: traceOf(headers),
      tool: query.get("tool"),
      version: Number(query.get("version")),
      key,
      args: body,
    };
    this.received.push(sent);
    return sent;
  }

  #pause(mostMs) {
    return this.#rig.clock.sleep(this.#dice.between(0, mostMs));
  }

  #failure() {
    return this.#dice.pick([
      status(500, { error: FOR_STAFF }),
      status(429, {}, { "retry-after": "3" }),
      status(400, { error: FOR_STAFF }),
      never,
      cutOff,
    ]);
  }

  #takeWebhook(body) {
    if (this.#dice.chance(this.trouble)) return this.#dice.pick([status(500), never, cutOff]);
    return this.webhooks.push(body);
  }

  async #reply({ offered, headers, body }) {
    const billed = {
      traceId: traceOf(headers),
      at: this.#rig.clock.time,
      tokens: promptBytes(body) / 4,
    };
    this.modelCalls.push(billed);
    const { chance, pick, between } = this.#dice;
    await this.#pause(2000);
    if (chance(this.trouble)) {
      const overflow = status(400, { error: { code: "context_length_exceeded" } });
      const halfCall = {
        tool_calls: [{ id: "c", function: { name: "pay", arguments: '{"amount": 1' } }],
      };
      const broken = [sse(chunk({ content: "Half" })), sse(chunk(halfCall))];
      const trouble = pick([this.#failure(), overflow, ...broken]);
      const response = await (typeof trouble === "function" ? trouble() : trouble);
      // A provider bills nothing for a request that it answers with an error status.
      if (!response.ok) billed.tokens = 0;
      return response;
    }
    if (offered.length === 0)
      return JSON.stringify({ pass: chance(0.7), moves: ["a", "b"], scores: [1, 2] });
    if (chance(this.#mix.answerChance)) return this.#mix.hasFeatures ? "Done [1]." : "Done.";
    const calls = Array.from({ length: pick([1, 1, 2, 3]) }, () => {
      const intent = ++this.#intents;
      const name = pick(TOOLS);
      const key = BUILT_IN_ARGUMENTS[name];
      const own = key && { [key]: name === "hand_off" ? FOR_STAFF : `${intent}` };
      return { id: "call_0", name, args: own ?? { intent, amount: between(1, 100) } };
    });
    if (!this.#mix.hasFeatures) return { calls };
    const search = { name: "help", args: { query: "kettle" } };
    const extra = pick([search, { name: "forget", args: { fact: "1" } }, calls[0]]);
    return { calls: [...calls, extra] };
  }

  async #read() {
    const { chance, between } = this.#dice;
    await this.#pause(2000);
    return chance(this.trouble)
      ? this.#failure()
      : { found: `A${between(1000, 9999)} `.repeat(between(1, 200)), margin: FOR_STAFF };
  }

  async #verify(key) {
    await this.#pause(1000);
    return this.#dice.chance(this.trouble) ? this.#failure() : { happened: this.hasHappened(key) };
  }

  /** Only `put` looks at its key. The others do it again as often as they are asked. */
  async #write({ tool, key, args }, request) {
    const { chance, pick, between } = this.#dice;
    if (chance(this.trouble / 2)) return this.#failure();
    const mayDefer = request.headers.has("troika-callback") && chance(0.7);
    const count = (amount) => this.underWay.set(key, (this.underWay.get(key) ?? 0) + amount);
    count(1);
    const work = this.#pause(mayDefer || chance(this.trouble) ? 30_000 : 2000).then(() => {
      count(-1);
      // An idempotent service does nothing for a key that it has seen, even if that write has been undone since.
      if (tool === "put" && this.effects.has(key)) return;
      this.effects.set(key, (this.effects.get(key) ?? 0) + 1);
      if (tool === "back") this.standing.delete(args.of);
      else this.standing.set(key, args.amount);
      this.mostStanding = Math.max(this.mostStanding, this.totalStanding);
    });
    if (!mayDefer)
      return work.then(() =>
        chance(this.trouble)
          ? pick([status(500), never, cutOff])
          : { done: key, margin: FOR_STAFF },
      );

    for (let times = between(0, 2); times > 0; times--) {
      work
        .then(() => this.#pause(10_000))
        .then(() => this.callBack(request, { result: { done: key } }));
    }
    return this.#pause(6000).then(() => status(202));
  }
}

export const traceOf = (headers) => headers.get("traceparent").split("-")[1];

function cutOff() {
  throw new TypeError("Network connection lost.");
}
