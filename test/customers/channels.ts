// Customers who write by mail or at a help desk. What they send may come twice, late and out of order.

import { Chatwoot, type DeskConversation } from "../support/chatwoot.ts";
import { PostOffice, SHOP } from "../support/post-office.ts";
import type { Said } from "./chat.ts";
import type { Conversation } from "./conversation.ts";
import { prefixFor, saidIn } from "./marks.ts";
import type { Customer } from "./people.ts";
import type { Simulation } from "./simulation.ts";
import { MINUTE, SECOND } from "./time.ts";

/** A customer with one thread. They have no token, and their `id` is known only once their task is. */
export interface Correspondent extends Customer {
  contact: string;
  conversation?: DeskConversation;
  /** They answer every mail at once, and nothing in their mail says that it is automatic. */
  isResponder?: boolean;
}

interface Transit {
  sender: Correspondent;
  dueAt: number;
  kind: "message" | "resolve" | "other";
  mark?: string;
  /** Returns whether it was acknowledged. */
  deliver(): Promise<boolean>;
}

const DELAYS_MS = [0, 0, 0, 2 * SECOND, 20 * SECOND, 3 * MINUTE];

export const PER_DAY = 6;

export class Channels {
  readonly post: PostOffice;
  readonly desk: Chatwoot;
  readonly correspondents: Correspondent[] = [];
  /** The marks of the messages that the Worker has acknowledged, and should have kept. */
  readonly acknowledged: { sender: Correspondent; mark: string }[] = [];
  readonly #sim: Simulation;
  #inTransit: Transit[] = [];

  constructor(sim: Simulation) {
    this.#sim = sim;
    this.post = new PostOffice(sim.faults);
    this.desk = new Chatwoot(sim.world);
    this.desk.before = () => (sim.isDown("channels") ? 503 : undefined);
    this.post.before = () => (sim.isDown("channels") ? "E_INTERNAL_SERVER_ERROR" : undefined);
    this.post.after = (mail) => {
      const sender = this.correspondents.find(({ contact }) => contact === mail.to);
      if (sender.isResponder) this.#mail(sender, this.post.replyTo(mail, "I am away."));
    };
  }

  get isQuiet(): boolean {
    return this.#inTransit.length + this.desk.unsent.length === 0;
  }

  entries() {
    const { dice } = this.#sim;
    const agent = () => (this.#sim.isOn("graphs") && dice.chance(0.3) ? "booking" : "clerk");
    return {
      mail: this.#sim.ifOn("email", { type: "email", agent: agent(), from: SHOP, perDay: PER_DAY }),
      desk: this.#sim.ifOn("Chatwoot", { ...this.desk.toJSON(), agent: agent() }),
    };
  }

  newCorrespondent(channel: "email" | "Chatwoot"): Correspondent {
    const prefix = prefixFor(this.#sim.nextNumber());
    const contact = `${prefix}@customer.example`;
    const sender = {
      token: "",
      prefix,
      contact,
      isCustomer: true,
      isVisitor: true,
      isBlocked: false,
    };
    if (channel === "email") sender.isResponder = this.#sim.dice.chance(0.15);
    else sender.conversation = this.desk.begin({ email: contact });
    this.correspondents.push(sender);
    return sender;
  }

  /** Writes in the thread. By mail that is a reply to one of the last two mails, so it takes one to have come. */
  write(sender: Correspondent, { id, text, file }: Said, isFirst = false): void {
    const { post, desk } = this;
    if (sender.conversation) {
      const url = `${desk.url}/${id}/${file?.name}`;
      if (file)
        desk.files.set(
          url,
          new Response(atob(file.data), { headers: { "content-type": file.type } }),
        );
      sender.conversation.say(text, { attachments: file && [{ data_url: url }] });
      return;
    }
    const mail = this.#sim.dice.pick(post.sentTo(sender.contact).slice(-2));
    if (!mail && !isFirst) return;
    const attachments = file ? [[file.name, file.type, Buffer.from(file.data, "base64")]] : [];
    const letter = mail
      ? post.replyTo(mail, text, { attachments })
      : post.letter(sender.contact, text, { attachments });
    this.#mail(sender, letter, saidIn(text)[0]);
  }

  /** Somebody else has got hold of the thread's last mail, and answers it. */
  meddle(sender: Correspondent, text: string): void {
    const mail = this.post.sentTo(sender.contact).at(-1);
    if (mail) this.#mail(sender, this.post.replyTo(mail, text, { from: "eve@customer.example" }));
  }

  async deliverDue(): Promise<void> {
    const sim = this.#sim;
    for (const body of this.desk.unsent.splice(0)) this.#webhook(body);
    const due = this.#inTransit.filter(({ dueAt }) => dueAt <= sim.clock.time);
    this.#inTransit = this.#inTransit.filter((each) => !due.includes(each));
    for (const transit of due.sort((a, b) => a.dueAt - b.dueAt)) {
      await sim.record.catchUp();
      await this.#deliver(transit);
    }
  }

  async #deliver(transit: Transit): Promise<void> {
    const sim = this.#sim;
    const { sender, kind, mark } = transit;
    const task: Conversation | undefined = sim.record.all.find(
      ({ customer, forkedFrom }) => customer === sender && !forkedFrom,
    );
    // What comes for a task that is gone begins another, which the record could not tell from the first.
    if (task?.goneAt !== undefined) return;
    const { ok } = await sim.record.act(task ? [task] : [], { kind, by: "user" }, async () => ({
      ok: await sim.waitFor(transit.deliver()),
    }));
    sim.tell(`${sender.contact}: ${kind} ${mark ?? ""}`, ok);
    const mayBeBlocked = task?.actsOf("block").length > 0;
    const isOurs = task || kind === "message";
    if (!ok) this.#inTransit.push({ ...transit, dueAt: sim.clock.time + 30 * SECOND });
    else if (mark && isOurs && !mayBeBlocked) this.acknowledged.push({ sender, mark });
  }

  #mail(sender: Correspondent, letter, mark?: string): void {
    const deliver = async () => {
      const outcome = await this.#sim.platform.email(letter);
      if (outcome !== "taken" && outcome !== "later")
        this.#sim.faults.push(`a mail was rejected: ${outcome}`);
      return outcome !== "later";
    };
    this.#dispatch({ sender, kind: "message", mark, deliver });
  }

  #webhook(body: string): void {
    const payload = JSON.parse(body);
    const { id, status } = payload.conversation ?? payload;
    const sender = this.correspondents.find(({ conversation }) => conversation?.id === id);
    const isIncoming = payload.message_type === "incoming";
    const kind = { resolved: "resolve", pending: isIncoming && "message" }[status] || "other";
    const deliver = async () => (await this.#sim.platform.fetch(this.desk.requestFor(body))).ok;
    this.#dispatch({
      sender,
      kind,
      mark: isIncoming ? saidIn(payload.content)[0] : undefined,
      deliver,
    });
  }

  #dispatch(transit: Omit<Transit, "dueAt">): void {
    const { dice, clock } = this.#sim;
    for (let copies = dice.chance(0.15) ? 2 : 1; copies > 0; copies--)
      this.#inTransit.push({ ...transit, dueAt: clock.time + dice.pick(DELAYS_MS) });
  }
}
