import type { Summary } from "../src/api/task.ts";
import { type Attachment, attach } from "../web/attach.ts";
import { Chat } from "./chat.ts";
import { type Answer, Client, type Tokens } from "./client.ts";
import { Outbox } from "./outbox.ts";
import type { Saved, Unsent } from "./saved.ts";
import type { Settings } from "./settings.ts";
import type { Strings } from "./strings.ts";

/** One customer's state, and what they can do. It makes no request until there is a reason. */
export class Widget {
  readonly settings: Settings;
  readonly saved: Saved;
  readonly outbox: Outbox;
  chat: Chat | undefined;
  isOpen = false;
  takesFiles = false;
  /** The files of the message that is being written. */
  files: Attachment[] = [];
  problem: keyof Strings | undefined;
  /** The page has named no user, so nothing can be written. */
  isSignedOut = false;
  readonly #onChange: () => void;
  readonly #listening = new AbortController();
  readonly #client: Client;
  /** Messages that were taken, and that the socket may have yet to bring. */
  #taken: Unsent[] = [];

  constructor(settings: Settings, saved: Saved, tokens: Tokens, onChange: () => void) {
    const { base, agent } = settings;
    const { signal } = this.#listening;
    this.settings = settings;
    this.saved = saved;
    saved.onChange = () => this.#sync();
    this.#onChange = onChange;
    this.#client = new Client(base, tokens);
    this.outbox = new Outbox(agent, this.#client, this.saved, {
      onChange: () => this.#onChange(),
      onTaken: (message) => this.#noteTaken(message),
      onRefused: (message, status) =>
        this.#giveBack(message, status === 413 ? "fileSize" : "refused"),
    });
    addEventListener(
      "online",
      () => {
        this.chat?.feed.reconnect();
        this.outbox.flush();
      },
      { signal },
    );
    // A phone may cut a hidden page's socket without a word.
    document.addEventListener(
      "visibilitychange",
      () => document.hidden || this.chat?.feed.reconnect(),
      { signal },
    );
    this.#sync();
    this.outbox.flush();
  }

  /** The customer's messages that are not yet in the open chat's log. */
  get pending(): Unsent[] {
    const isLogged = ({ after, text }: Unsent): boolean =>
      (this.chat?.messages ?? []).some(
        ({ seq, message }) =>
          seq > after && message.author === "user" && (!text || message.content === text),
      );
    this.#taken = this.#taken.filter((message) => !isLogged(message));
    const isHere = ({ chat = this.chat?.id }: Unsent): boolean => chat === this.chat?.id;
    return [...this.#taken, ...this.outbox.unsent].filter(
      (each) => isHere(each) && !isLogged(each),
    );
  }

  get unread(): number {
    const { seen = 0 } = this.saved.value;
    const { messages = [] } = this.chat ?? {};
    return messages.filter(({ seq, message }) => seq > seen && message.author !== "user").length;
  }

  async open(): Promise<void> {
    this.#update({ isOpen: true, problem: undefined });
    const listed = await this.#client.json<{ agents: { name: string; files: boolean }[] }>(
      "agents",
    );
    const agent = listed.ok && listed.value.agents.find(({ name }) => name === this.settings.agent);
    if (listed.ok && !agent)
      console.error(`Troika: this customer may not start "${this.settings.agent}".`);
    this.#update(agent ? { takesFiles: agent.files } : { problem: "unreachable" });
  }

  close(): void {
    this.#update({ isOpen: false });
  }

  /** Its user has signed out, or `isReplaced` by another. What they have yet to send waits for their return. */
  leave(isReplaced: boolean): void {
    this.saved.onChange = () => {};
    this.#listening.abort();
    this.chat?.feed.close();
    // Somebody else may have written a message that was being sent just now, so it must never go out as this user's.
    const doubtful = this.outbox.stop();
    if (doubtful && !isReplaced) this.#giveBack(doubtful, undefined);
  }

  markSeen(): void {
    if (this.unread > 0) this.saved.set({ seen: this.chat?.feed.seq });
  }

  /** Opens an earlier chat or, with none, a new one. */
  show(task: Summary | undefined): void {
    this.saved.set({ chat: task?.id, seen: task?.seq });
  }

  earlierChats(): Promise<Answer<{ tasks: Summary[] }>> {
    return this.#client.json(`tasks?${new URLSearchParams({ agent: this.settings.agent })}`);
  }

  async attach(picked: File[]): Promise<void> {
    if (!this.takesFiles || picked.length === 0) return;
    const { files, problem } = await attach(this.files, picked);
    this.#update({ files, problem });
  }

  detach(file: Attachment): void {
    this.#update({ files: this.files.filter((each) => each !== file), problem: undefined });
  }

  send(): void {
    const { chat, files } = this;
    const text = this.saved.value.draft?.trim() ?? "";
    if ((!text && files.length === 0) || this.isSignedOut) return;
    this.#update({ files: [], problem: undefined });
    this.outbox.add({ chat: chat?.id, after: chat?.feed.seq ?? 0, text, files });
  }

  async post(route: string, body?: object): Promise<boolean> {
    const isTaken = Boolean(await this.chat?.post(route, body));
    this.#update({ problem: isTaken ? undefined : "refused" });
    return isTaken;
  }

  #noteTaken(message: Unsent): void {
    this.#taken.push(message);
    if (message.chat === this.chat?.id) this.chat?.feed.expect(message.after + 1);
  }

  #giveBack({ text, files }: Pick<Unsent, "text" | "files">, problem: Widget["problem"]): void {
    this.saved.set({ draft: [text, this.saved.value.draft].filter(Boolean).join("\n") });
    this.#update({ files: [...files, ...this.files], problem });
  }

  /** Follows the chat that is saved as open, which another tab may have changed. */
  #sync(): void {
    const { chat: id } = this.saved.value;
    if (id !== this.chat?.id) {
      this.chat?.feed.close();
      const onGone = (): unknown => this.chat?.id === id && this.show(undefined);
      this.chat = id ? new Chat(id, this.#client, () => this.#onChange(), onGone) : undefined;
    }
    this.#onChange();
  }

  #update(change: Partial<Widget>): void {
    Object.assign(this, change);
    this.#onChange();
  }
}
