// A `Widget` belongs to one customer, with storage of its own. This file says whose is shown. A page may
// change its user at any time without a word, so it is asked again whenever that could matter.

import { handOver } from "./claim.ts";
import type { Identity, Tokens } from "./client.ts";
import { type Answer, type Failure, type Problem, UNREACHABLE } from "./request.ts";
import type { Settings } from "./settings.ts";
import { hasAnybodyBeenHere, savedFor } from "./storage/owners.ts";
import { Saved } from "./storage/saved.ts";
import { rememberOpen, wasOpen } from "./storage/tab.ts";
import { Retry } from "./timing.ts";
import { VisitorTokens } from "./visitor.ts";
import { type Customer, type Finding, isSame, whoIsThere } from "./who.ts";
import { Widget } from "./widget.ts";

const NO_IDENTITY: Identity = {
  confirm: async () => UNREACHABLE,
  get: async () => UNREACHABLE,
  replace: async () => UNREACHABLE,
};

export class Session {
  readonly settings: Settings;
  isOpen = false;
  /** The panel is open only because it was on the last page, so it must not take the focus. */
  isRestored = false;
  readonly #listeners = new Set<() => void>();
  /** Shown while no customer is known. It holds what is typed meanwhile, and can send nothing. */
  readonly #blank: Widget;
  readonly #retry = new Retry(() => this.refresh());
  #visitorsSaved: Saved | undefined;
  #current: { customer: Customer; widget: Widget } | undefined;
  /** The panel has just been opened, and the page has yet to say that its customer is the same. */
  #isInDoubt = false;
  #problem: Problem | undefined;
  #asking: Promise<Finding> | undefined;

  constructor(settings: Settings) {
    this.settings = settings;
    this.#blank = new Widget(settings, new Saved(), NO_IDENTITY, () => this.#changed());
  }

  start(): void {
    const recheck = (): unknown =>
      !document.hidden && (this.isOpen || hasAnybodyBeenHere(this.settings)) && this.refresh();
    addEventListener("online", recheck);
    document.addEventListener("visibilitychange", recheck);
    if (!this.settings.getToken) this.#become({ kind: "visitor" });
    if (wasOpen()) this.open({ isRestored: true });
    else recheck();
  }

  get widget(): Widget {
    return (!this.#isInDoubt && this.#current?.widget) || this.#blank;
  }

  get isKnown(): boolean {
    return this.widget !== this.#blank;
  }

  get problem(): Problem | undefined {
    return this.isKnown ? this.widget.problem : this.#problem;
  }

  subscribe(listener: () => void): void {
    this.#listeners.add(listener);
  }

  async open({ isRestored = false } = {}): Promise<void> {
    if (!this.isOpen) this.#isInDoubt = Boolean(this.settings.getToken);
    this.isRestored = isRestored;
    this.#setOpen(true);
    if (this.isKnown) this.widget.open();
    await this.refresh();
  }

  close(): void {
    this.#current?.widget.close();
    this.#setOpen(false);
  }

  /** Sends a text, or else the draft. If nobody is known to send it as, it waits in the message box. */
  async send(text?: string): Promise<void> {
    if (text !== undefined || !this.isKnown) await this.open();
    const { widget, isKnown } = this;
    if (isKnown) widget.send(text === undefined ? widget.draft.take() : { text, files: [] });
    else if (text) widget.draft.prepend({ text, files: [] });
  }

  /** Asks the page who is there, and shows that customer's widget. */
  refresh(): Promise<Finding> {
    const asking = whoIsThere(this.settings, this.#current?.customer).then((found) => {
      // A later question may have come after a sign-out, so only the last one's answer counts.
      if (this.#asking && this.#asking !== asking) return this.#asking;
      this.#note(found);
      return found;
    }) as Promise<Finding>;
    this.#asking = asking;
    return asking;
  }

  #note(found: Finding): void {
    if (found.kind === "unknown") {
      this.#problem = "unreachable";
      if (!this.isKnown) this.#retry.later();
    } else {
      this.#retry.reset();
      this.#problem = found.kind === "nobody" ? this.#explain(found.problem) : undefined;
      if (found.kind === "nobody") this.#leave(found);
      else this.#become(found);
    }
    this.#changed();
  }

  /** A user's chat goes from the panel when their sign-in ends, so they are told that it is not lost. */
  #explain(problem: Problem): Problem {
    const wasUser = this.#current?.customer.kind === "user" || this.#problem === "signedOut";
    return problem === "signIn" && wasUser ? "signedOut" : problem;
  }

  #become(customer: Customer): void {
    const shown = this.widget;
    if (this.#current && !isSame(this.#current.customer, customer)) this.#leave(customer);
    const isNew = !this.#current;
    const widget = this.#current?.widget ?? this.#widgetFor(customer);
    this.#current = { customer, widget };
    this.#isInDoubt = false;

    const typed = this.#blank.draft.take().text;
    if (typed) widget.draft.text += typed;
    if (isNew) widget.start();
    if (this.isOpen && widget !== shown) widget.open();
  }

  #leave(next: Finding): void {
    if (!this.#current) return;
    const { customer, widget } = this.#current;
    this.#current = undefined;
    widget.leave();
    if (customer.kind === "visitor") return;
    // Whoever is there now may have written these, so they must never go out as the user who has left.
    // After a plain sign-out they are most likely that user's own, and wait in their draft.
    const unconfirmed = widget.outbox.takeUnconfirmed();
    if (next.kind === "user") for (const message of unconfirmed) widget.outbox.remove(message);
    else for (const message of unconfirmed.reverse()) widget.draft.prepend(message);
  }

  #widgetFor(customer: Customer): Widget {
    const { settings } = this;
    this.#visitorsSaved ??= savedFor(settings);
    const isUser = customer.kind === "user";
    const saved = isUser ? savedFor(settings, customer.id) : this.#visitorsSaved;
    if (isUser) handOver(this.#visitorsSaved, saved);

    const tokens = isUser ? this.#tokensOf(customer) : new VisitorTokens(settings, saved);
    const identity: Identity = {
      get: () => tokens.get(),
      replace: (refused) => tokens.replace(refused),
      confirm: () => this.#confirm(customer),
    };
    return new Widget(settings, saved, identity, () => this.#changed());
  }

  async #confirm(customer: Customer): Promise<Failure | undefined> {
    return isSame(customer, await this.refresh()) ? undefined : UNREACHABLE;
  }

  #tokensOf(user: Customer): Tokens {
    const get = async (): Promise<Answer<string>> => {
      const now = this.#current?.customer;
      return now?.kind === "user" && isSame(user, now)
        ? { ok: true, value: now.token }
        : UNREACHABLE;
    };
    return { get, replace: async () => (await this.#confirm(user)) ?? get() };
  }

  #setOpen(isOpen: boolean): void {
    this.isOpen = isOpen;
    rememberOpen(isOpen);
    this.#changed();
  }

  #changed(): void {
    for (const listener of this.#listeners) listener();
  }
}
