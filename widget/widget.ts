import type { ShownAsk } from "../src/api/ask.ts";
import { Chat } from "./chat.ts";
import { finishClaim } from "./claim.ts";
import { Client, type Identity } from "./client.ts";
import { Draft, type Written } from "./draft.ts";
import { History, seqOfLastMessage } from "./history.ts";
import { News } from "./news.ts";
import { Outbox } from "./outbox.ts";
import { PageTools } from "./page-tools.ts";
import { type Answer, type Failure, type Problem, report } from "./request.ts";
import type { Settings } from "./settings.ts";
import type { Saved, Unsent } from "./storage/saved.ts";
import { Retry } from "./timing.ts";
import { unfitFields } from "./unfit.ts";

const REMEMBERED_ACTS = 50;

interface Verdict {
  isTaken: boolean;
  /** The names of the fields that the customer must change. */
  unfit: string[];
}

/** One customer's state, and what they can do. It makes no request until there is a reason. */
export class Widget {
  readonly settings: Settings;
  readonly saved: Saved;
  readonly draft: Draft;
  readonly outbox: Outbox;
  readonly history: History;
  readonly news: News;
  chat: Chat | undefined;
  takesFiles = false;
  /** What the last message was given back for, such as the names of its lost files. */
  subject = "";
  readonly #onChange: () => void;
  readonly #leaving = new AbortController();
  readonly #client: Client;
  readonly #tools: PageTools;
  readonly #probe = new Retry(() => this.#isOpen && this.#readAgent(), this.#leaving.signal);
  readonly #resuming = new Retry(() => this.#resume(), this.#leaving.signal);
  #isOpen = false;
  /** Why the last thing that the customer did came to nothing. */
  #refusal: Problem | undefined;
  /** Set while the agent is not one that this customer may start. */
  #unwelcome: Problem | undefined;

  constructor(settings: Settings, saved: Saved, identity: Identity, onChange: () => void) {
    const { signal } = this.#leaving;
    const sync = (): void => this.#sync();
    this.settings = settings;
    this.saved = saved;
    this.#onChange = onChange;
    this.#client = new Client(settings.base, identity, signal, sync);
    this.draft = new Draft(saved);
    this.history = new History(settings.agent, this.#client, saved, sync);
    this.news = new News(this.#client, saved, onChange);
    this.#tools = new PageTools(settings, this.#client, saved);
    this.outbox = new Outbox(settings, this.#client, saved, {
      onBegun: (chat) => this.#noteBegun(chat),
      onRefused: (message, failure) => this.#giveBack(message, failure),
      onChatGone: (chat) => this.#noteGone(chat),
      onChange,
    });
    saved.watch(sync, signal);
  }

  /** Picks up what the customer left here, now and whenever the page may have missed something. */
  start(): void {
    const { signal } = this.#leaving;
    const wake = (): void => {
      // A phone may cut a hidden page's socket without a word.
      this.chat?.feed.reconnect();
      this.#resume();
    };
    addEventListener("online", wake, { signal });
    document.addEventListener("visibilitychange", () => document.hidden || wake(), { signal });
    this.#resume();
  }

  get problem(): Problem | undefined {
    if (this.#unwelcome) return this.#unwelcome;
    // A message that is waiting says so itself.
    return this.#refusal ?? (this.outbox.problem ? undefined : this.#client.problem);
  }

  /** The customer's messages that are not yet in the open chat's log. */
  get pending(): Unsent[] {
    const open = this.saved.get("chat");
    return this.saved.unsent.filter(({ id, chat }) => chat === open && !this.chat?.arrived.has(id));
  }

  /** The open chat's unread replies, and one for each other chat that has any. */
  get unread(): number {
    return this.#unreadHere.length + this.history.unread.length;
  }

  get #unreadHere(): number[] {
    if (!this.chat) return [];
    const seen = this.saved.get(`seen ${this.chat.id}`) ?? 0;
    const replies = this.chat.messages.filter(({ message }) => message.author !== "user");
    return replies.map(({ seq }) => seq).filter((seq) => seq > seen);
  }

  open(): void {
    if (this.#client.problem) this.chat?.feed.reconnect();
    this.#isOpen = true;
    this.#refusal = undefined;
    this.saved.set("activeAt", Date.now());
    this.#readAgent();
    this.history.refresh();
  }

  close(): void {
    if (this.#isOpen) this.saved.set("activeAt", Date.now());
    this.#isOpen = false;
  }

  /** Its customer is no longer the one at the page. What they have yet to send waits for their return. */
  leave(): void {
    this.close();
    this.#leaving.abort();
    this.chat?.close();
  }

  markSeen(): void {
    const last = this.#unreadHere.at(-1);
    if (this.chat && last) this.#noteSeen(this.chat.id, last);
  }

  /** Opens an earlier chat or, with none, a new one. */
  show(chat: string | undefined): void {
    const listed = this.history.tasks?.find(({ id }) => id === chat);
    // What was said in it, on this device or another, is about to be seen, and so is no news.
    if (listed) this.#noteSeen(listed.id, seqOfLastMessage(listed));
    this.#refusal = undefined;
    this.saved.set("hasEnded", undefined);
    this.saved.set("chat", chat);
    this.history.refresh();
  }

  async attach(picked: File[]): Promise<void> {
    if (picked.length === 0) return;
    this.#refuse(this.takesFiles ? await this.draft.attach(picked) : "noFiles");
  }

  send({ text, files }: Written): void {
    if (!text.trim() && files.length === 0) return;
    this.#refuse(undefined);
    this.saved.set("activeAt", Date.now());
    this.#noteAct(this.outbox.add({ text: text.trim(), files }, this.saved.get("chat")));
  }

  /** Posts to one of the open chat's routes, and returns whether that was taken. */
  async act(route: string, body?: object): Promise<boolean> {
    const answer = await this.chat?.act(route, body);
    this.#refuse(answer && refusalIn(answer));
    return Boolean(answer?.ok);
  }

  /** `fields` names those of the ask's form. A refusal that blames some of them is left for the form to show. */
  async answer({ id }: ShownAsk, body: object, fields: string[]): Promise<Verdict> {
    if (!this.chat) return { isTaken: false, unfit: [] };
    this.#noteAct(this.chat.idOfAsk(id));
    const answer = await this.chat.act(`asks/${encodeURIComponent(id)}`, body);
    const unfit = unfitFields(answer, fields);
    this.#refuse(unfit.length > 0 ? undefined : refusalIn(answer));
    return { isTaken: answer.ok, unfit };
  }

  async #resume(): Promise<void> {
    if (!(await finishClaim(this.#client, this.saved, this.outbox))) return this.#resuming.later();
    this.#sync();
    this.outbox.flush();
    if (this.saved.hasChats) this.history.refresh();
  }

  async #readAgent(): Promise<void> {
    type Listed = { agents: { name: string; files: boolean }[] };
    const listed = await this.#client.request<Listed>("agents");
    if (!listed.ok) return;
    this.#probe.reset();
    const agent = listed.value.agents.find(({ name }) => name === this.settings.agent);
    this.takesFiles = Boolean(agent?.files);
    const remedy = this.saved.get("visitor") ? "signIn" : "blocked";
    this.#unwelcome = agent ? undefined : remedy;
    if (!agent) report(`This customer may not start "${this.settings.agent}".`);
    this.#onChange();
  }

  #noteSeen(chat: string, seq: number): void {
    this.saved.set(`seen ${chat}`, Math.max(seq, this.saved.get(`seen ${chat}`) ?? 0));
  }

  #noteAct(id: string): void {
    this.saved.set("acts", [...(this.saved.get("acts") ?? []), id].slice(-REMEMBERED_ACTS));
  }

  #noteBegun(chat: string): void {
    this.#noteSeen(chat, 0);
    if (this.saved.get("chat")) this.history.refresh();
    else this.saved.set("chat", chat);
  }

  /** The chat was deleted, or belongs to a visitor whose token has ended. */
  #noteGone(chat: string): void {
    this.history.forget(chat);
    this.outbox.startOver(chat);
    if (this.saved.get("chat") === chat) {
      this.saved.set("chat", undefined);
      this.saved.set("hasEnded", true);
    }
    this.outbox.flush();
  }

  #giveBack(message: Written, { problem, subject = "" }: Failure): void {
    this.subject = subject;
    this.draft.prepend(message);
    this.#refuse(problem);
  }

  #refuse(problem: Problem | undefined): void {
    this.#refusal = problem;
    this.#onChange();
  }

  /** Brings each part into line with the others, after a change in this tab or in another. */
  #sync(): void {
    if (this.#leaving.signal.aborted) return;
    this.#followOpenChat();
    this.#settleUnsent();
    this.outbox.standBy();
    if (this.chat) this.#tools.serve(this.chat);
    this.news.look(this.chat, this.history);
    if (this.#isOpen && this.#client.problem === "unreachable") this.#probe.later();
    this.#onChange();
  }

  #followOpenChat(): void {
    const id = this.saved.get("claim") ? undefined : this.saved.get("chat");
    if (id === this.chat?.id) return;
    this.chat?.close();
    this.chat = undefined;
    if (!id) return;
    const onGone = (): void => this.#noteGone(id);
    this.chat = new Chat(id, this.#client, () => this.#sync(), onGone);
  }

  /** A message stays in the outbox until the log can show it in its place. */
  #settleUnsent(): void {
    const { chat } = this;
    for (const message of this.saved.unsent) {
      const isAwaited = message.chat === chat?.id && message.extras?.clientMessageId;
      if (chat?.arrived.has(message.id) || (message.isTaken && !isAwaited)) {
        this.outbox.remove(message);
      } else if (message.isTaken) chat?.feed.expectMore();
    }
  }
}

function refusalIn(answer: Answer<unknown>): Problem | undefined {
  // A conflict means that the task has moved on, which the customer is about to see.
  if (answer.ok || answer.status === 409) return undefined;
  if (answer.status === 400) return "unfit";
  return answer.problem === "unreachable" || answer.problem === "tooFast"
    ? "notDone"
    : answer.problem;
}
