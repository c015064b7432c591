import assert from "node:assert/strict";
import pLimit from "p-limit";
import { clerk, FakeClock, World } from "../../src/testing/index.ts";
import { Dice } from "../customers/dice.ts";
import { ADMIN_KEY, Platform } from "../customers/platform/platform.ts";
import { Chatwoot } from "./chatwoot.ts";
import { PostOffice, SHOP } from "./post-office.ts";

/** The whole Worker in memory, on a fake clock, with a post office and a Chatwoot. */
export class Hosted {
  readonly clock = new FakeClock();
  readonly world = new World();
  readonly dice: Dice;
  readonly post = new PostOffice(this.world.faults);
  readonly desk = new Chatwoot(this.world);
  readonly logs: string[] = [];
  env = {};
  isTenantDown = false;
  /** A later release words its prompts differently, so its tasks need not replay as they ran. */
  isFromEarlierRelease = false;
  platform: Platform;
  #plugins = [];

  constructor(seed = 1) {
    this.dice = new Dice(seed);
  }

  /** Opens a shop whose agent `clerk` is behind the channels `mail` and `desk`. Returns its model. */
  open(script, { tools = {}, agent = {}, mail = {}, plugins = [], models = {}, ...more } = {}) {
    const main = this.world.model(script);
    this.config = JSON.parse(
      JSON.stringify({
        ...clerk(main, tools, { visitors: true, ...agent }),
        visitors: { daily: { modelCalls: 1000 } },
        publicUrl: "https://shop.test",
        channels: { mail: { type: "email", agent: "clerk", from: SHOP, ...mail }, desk: this.desk },
        ...more,
      }),
    );
    Object.assign(this.config.models, JSON.parse(JSON.stringify(models)));
    this.#plugins = plugins;
    this.deploy();
    return main;
  }

  /** Ends the deployment, if there is one, and begins another with the same config and empty storage. */
  deploy(): void {
    const bindings = (isAlive) => ({ EMAIL: this.post.bindingFor(isAlive), ...this.env });
    this.platform?.close();
    this.platform = new Platform(
      { config: this.config, plugins: this.#plugins },
      this.clock,
      (name) => this.isTenantDown && name === "tenant",
      bindings,
    );
  }

  /** Stands in for the command line's client. Its requests take turns, since each moves the clock. */
  get client() {
    const inTurn = pLimit(1);
    const request = (method, path, { query = {}, body = undefined } = {}) =>
      inTurn(async () => {
        const given = Object.entries(query).filter(([, value]) => value !== undefined);
        const answer = await this.send(method, `/${path}?${new URLSearchParams(given)}`, body);
        return answer.status < 300
          ? { ok: true, value: answer.body }
          : { ok: false, message: answer.body.error.message };
      });
    return { request };
  }

  /** Lets time pass until a promise has settled, and then a second more. */
  async settle(promise) {
    let isSettled = false;
    const settled = promise.finally(() => {
      isSettled = true;
    });
    await this.clock.flush();
    while (!isSettled)
      assert.ok(await this.clock.tick(this.clock.time + 600_000), "it never settled");
    await this.clock.advance(1000);
    return settled;
  }

  async send(method: string, path: string, body = undefined, token = ADMIN_KEY) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const request = new Request(`https://shop.test/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const response = await this.settle(this.platform.fetch(request));
    const text = await this.settle(response.text());
    const isJson = response.headers.get("content-type")?.includes("/json");
    return { status: response.status, body: isJson ? JSON.parse(text) : text };
  }

  async ok(...request) {
    const { status, body } = await this.send(...request);
    assert.ok(status < 300, `${request[0]} ${request[1]}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  async tokenFor(user: string, grant = {}): Promise<string> {
    return (await this.ok("POST", "/tokens", { user, ttlSeconds: 10_000_000, ...grant })).token;
  }

  /** The tasks that match a query, oldest first. */
  async tasks(query = "") {
    return (await this.ok("GET", `/tasks?${query}`)).tasks.reverse();
  }

  view({ id }) {
    return this.ok("GET", `/tasks/${id}`);
  }

  /** Answers a task's first ask. */
  async decide(task, decision, value = undefined, token = ADMIN_KEY) {
    const [ask] = (await this.view(task)).asks;
    return this.ok("POST", `/tasks/${task.id}/asks/${ask.id}`, { decision, value }, token);
  }

  async messagesOf({ id }) {
    return (await this.ok("GET", `/tasks/${id}/messages`)).messages;
  }

  async inbox(): Promise<string[]> {
    return (await this.ok("GET", "/inbox")).tasks.map(({ id }) => id);
  }

  mail(letter): Promise<string> {
    return this.settle(this.platform.email(letter));
  }

  /** Delivers a mail, and gives the last one that has been sent since, if any. */
  async exchange(letter) {
    const before = this.post.sent.length;
    assert.equal(await this.mail(letter), "taken");
    return this.post.sent.slice(before).at(-1);
  }

  async webhook(request: Request): Promise<number> {
    return (await this.settle(this.platform.fetch(request))).status;
  }

  /** Sends Chatwoot's webhooks in order, until they cause no more. */
  async sync(): Promise<void> {
    for (let body = this.desk.unsent.shift(); body; body = this.desk.unsent.shift())
      assert.equal(await this.webhook(this.desk.requestFor(body)), 204);
  }
}
