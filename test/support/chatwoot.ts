// A Chatwoot with one agent bot. It follows Chatwoot's source in what it sends, and in what it lets a bot do.

import { createHmac } from "node:crypto";
import { copyResponse } from "../../src/testing/copy-response.ts";

const [TOKEN, SECRET] = ["the-bot", "the-signer"];
const ACCOUNT = { id: 7, name: "Shop" };
const BOT = { id: 1, name: "Troika", type: "agent_bot" };
const DANA = { id: 4, name: "Dana", email: "dana@shop.example", type: "user" };

export class Chatwoot {
  /** The webhooks that have yet to be sent, oldest first. */
  readonly unsent: string[] = [];
  readonly conversations = new Map<number, DeskConversation>();
  readonly files = new Map<string, Response>();
  readonly url: string;
  /** Is given the route of each of the bot's requests, and may delay it, or give a status to fail it with. */
  before = (_route: string): number | undefined | Promise<void> => undefined;
  readonly #faults: string[];
  #lastId = 100;
  #lastTime = 0;

  constructor(world) {
    this.#faults = world.faults;
    this.url = world.mount((request) => this.#serve(request));
  }

  /** The channel's entry in a config. */
  toJSON() {
    return { type: "chatwoot", agent: "clerk", url: this.url, token: TOKEN, secret: SECRET };
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** No two things happen in Chatwoot in the same millisecond. */
  nextTime(): number {
    this.#lastTime = Math.max(Date.now(), this.#lastTime) + 1;
    return this.#lastTime;
  }

  begin(contact = {}): DeskConversation {
    const conversation = new DeskConversation(this, contact);
    this.conversations.set(conversation.id, conversation);
    return conversation;
  }

  requestFor(body: string, name = "desk", { secret = SECRET, ageSeconds = 0 } = {}): Request {
    const timestamp = Math.floor(Date.now() / 1000) - ageSeconds;
    const signature = createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex");
    const headers = {
      "x-chatwoot-timestamp": `${timestamp}`,
      "x-chatwoot-signature": `sha256=${signature}`,
    };
    return new Request(`https://shop.test/v1/channels/${name}`, { method: "POST", headers, body });
  }

  async #serve(request: Request): Promise<Response> {
    const refuse = (status: number, error: string) => Response.json({ error }, { status });
    const file = this.files.get(request.url);
    if (file) return copyResponse(file);
    // The header api_access_token is not read, since nginx drops it.
    if (request.headers.get("api-access-token") !== TOKEN)
      return refuse(401, "Invalid Access Token");
    const [, id, route] =
      /\/api\/v1\/accounts\/7\/conversations\/(\d+)\/(messages|toggle_status)$/.exec(request.url) ??
      [];
    if (!route || request.method !== "POST")
      return refuse(401, "Access to this endpoint is not authorized for bots");
    const conversation = this.conversations.get(Number(id));
    const failure = conversation ? await this.before(route) : 404;
    if (failure) return refuse(failure, "No.");
    const isJson = request.headers.get("content-type").includes("json");
    const form = isJson ? undefined : await request.formData();
    const body = form ? Object.fromEntries(form) : await request.json();
    const files = form?.getAll("attachments[]") ?? [];
    const problem =
      route === "messages"
        ? problemWith(body, files)
        : !["open", "pending"].includes(body.status) && "its status";
    if (problem) this.#faults.push(`Chatwoot would refuse or misread this: ${problem}`);
    if (route === "messages")
      conversation.add(BOT, body.content, { private: body.private === true, files });
    else conversation.set(body.status);
    return Response.json({});
  }
}

function problemWith({ content, message_type: type }, files): string | undefined {
  if (type !== "outgoing") return "only an API inbox takes another type";
  if (!content?.trim() && files.length === 0) return "it is empty";
  if (content.length > 150_000 || files.length > 15) return "it is too large";
  return /\{[{%]|mention:\/\//.test(content)
    ? "it would be run as a template, or alert a person"
    : undefined;
}

export class DeskConversation {
  readonly id: number;
  readonly messages = [];
  status = "pending";
  contact;
  readonly #desk: Chatwoot;

  constructor(desk: Chatwoot, contact) {
    this.#desk = desk;
    this.id = desk.nextId();
    this.contact = {
      id: desk.nextId(),
      identifier: null,
      email: null,
      isVerified: false,
      ...contact,
    };
  }

  /** What the bot has posted for the contact, and in private. */
  get shown(): string[] {
    return this.#byBot(false);
  }

  get notes(): string[] {
    return this.#byBot(true);
  }

  say(text: string | null, more = {}): void {
    if (this.status === "resolved") this.set("pending");
    this.add({ id: this.contact.id }, text, more);
  }

  /** A person's reply leaves the status as it is. */
  reply(text: string, more = {}): void {
    this.add(DANA, text, more);
  }

  add(sender, content, { files, ...more } = {}): void {
    const created = new Date(this.#desk.nextTime()).toISOString();
    const message = {
      id: this.#desk.nextId(),
      content,
      sender,
      private: false,
      message_type: sender.type ? "outgoing" : "incoming",
      created_at: created,
      ...more,
    };
    this.messages.push({ ...message, files });
    this.#tell("message_created", { ...message, account: ACCOUNT, conversation: this.#view() });
  }

  set(status: string): void {
    if (status === this.status) return;
    const changes = [{ status: { previous_value: this.status, current_value: status } }];
    this.status = status;
    const view = this.#view();
    const named = { open: "conversation_opened", resolved: "conversation_resolved" }[status];
    if (named) this.#tell(named, view);
    for (const event of ["conversation_status_changed", "conversation_updated"])
      this.#tell(event, { ...view, changed_attributes: changes });
  }

  label(): void {
    const changes = [{ label_list: { previous_value: [], current_value: ["vip"] } }];
    this.#tell("conversation_updated", { ...this.#view(), changed_attributes: changes });
  }

  #byBot(isPrivate: boolean): string[] {
    return this.messages
      .filter((each) => each.sender === BOT && each.private === isPrivate)
      .map(({ content }) => content);
  }

  #view() {
    const { isVerified, ...sender } = this.contact;
    const meta = { sender: { ...sender, type: "contact" }, hmac_verified: isVerified };
    const messages = this.messages.slice(-1).map(({ id }) => ({ id, account_id: ACCOUNT.id }));
    return {
      id: this.id,
      status: this.status,
      can_reply: true,
      meta,
      messages,
      updated_at: this.#desk.nextTime() / 1000,
    };
  }

  #tell(event: string, payload: object): void {
    this.#desk.unsent.push(JSON.stringify({ ...payload, event }));
  }
}
