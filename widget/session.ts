// A `Widget` belongs to one customer, with storage of its own. This file says whose is shown. A page may
// change its user at any time without a word, so it is asked again whenever that could matter.

import { reportRefusal, request, type Tokens } from "./client.ts";
import { Saved } from "./saved.ts";
import type { Settings } from "./settings.ts";
import { visitorTokens } from "./visitor.ts";
import { Widget } from "./widget.ts";

type SignedIn = { user: string; token: string };

/** `unknown` means that the network is down, which says nothing of who is signed in. */
type Finding = SignedIn | "nobody" | "unknown";

const NO_TOKENS: Tokens = { get: async () => undefined, renew: async () => undefined };

export class Session {
  onChange = (): void => {};
  readonly #settings: Settings;
  /** It is a visitor's or else, shown while no user is known, one that has and takes nothing. */
  readonly #anonymous: Widget;
  /** It says only whether some user has been here, so that their replies are looked for as a page loads. */
  readonly #shared: Saved | undefined;
  #current: (SignedIn & { widget: Widget }) | undefined;
  /** The panel has just been opened, and the page has yet to say that its user is the same. */
  #isHidden = false;
  #asking: Promise<Finding> | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    const { getToken } = settings;
    const saved = new Saved(getToken ? undefined : this.#keyOf("visitor"));
    this.#anonymous = this.#widgetOf(saved, getToken ? NO_TOKENS : visitorTokens(settings, saved));
    if (!getToken) return;

    this.#anonymous.isSignedOut = true;
    this.#shared = new Saved(this.#keyOf("user"));
    const recheck = (): unknown =>
      !document.hidden &&
      (this.#current || this.#shared?.value.user || this.widget.isOpen) &&
      this.refresh();
    addEventListener("online", recheck);
    document.addEventListener("visibilitychange", recheck);
    recheck();
  }

  get widget(): Widget {
    return (!this.#isHidden && this.#current?.widget) || this.#anonymous;
  }

  async open(): Promise<void> {
    this.#isHidden = Boolean(this.#settings.getToken);
    this.#anonymous.isOpen = true;
    this.onChange();
    await this.refresh();
    // A user's widget has been opened by now. This one may be a visitor's, or must say that nobody is signed in.
    if (this.#anonymous.isOpen && this.widget === this.#anonymous) await this.widget.open();
  }

  close(): void {
    for (const widget of [this.#anonymous, this.#current?.widget]) widget?.close();
  }

  /** Asks the page who is signed in, and shows that user's widget. */
  refresh(): Promise<Finding> {
    if (!this.#settings.getToken) return Promise.resolve("nobody");
    this.#asking ??= this.#ask().then((found) => {
      this.#asking = undefined;
      if (found !== "unknown") this.#become(found);
      return found;
    });
    return this.#asking;
  }

  async #ask(): Promise<Finding> {
    const { base, getToken } = this.#settings;
    try {
      const token = await getToken?.();
      if (!token) return "nobody";
      if (token === this.#current?.token) return { user: this.#current.user, token };
      // A page whose session has ended may give the text of its error page for a token.
      if (!/^[\x21-\x7E]{1,16000}$/.test(token.trim())) return "nobody";
      const response = await request(`${base}v1/me`, token.trim());
      if (response.ok)
        return { user: ((await response.json()) as { id: string }).id, token: token.trim() };
      await reportRefusal(response);
      return response.status === 401 || response.status === 403 ? "nobody" : "unknown";
    } catch (thrown) {
      // This is what `fetch` throws when it gets no answer.
      return thrown instanceof TypeError && /fetch|network|load/i.test(thrown.message)
        ? "unknown"
        : "nobody";
    }
  }

  #become(found: SignedIn | "nobody"): void {
    const next = found === "nobody" ? undefined : found;
    const last = this.#current;
    if (last && last.user !== next?.user) last.widget.leave(Boolean(next));
    const widget = last?.user === next?.user ? last?.widget : undefined;
    this.#current = next && { ...next, widget: widget ?? this.#widgetFor(next.user) };
    this.#isHidden = false;
    if (this.#anonymous.isOpen && this.#current && !this.widget.isOpen) this.widget.open();
    this.onChange();
  }

  #widgetFor(user: string): Widget {
    const saved = new Saved(this.#keyOf(`user ${user}`));
    this.#shared?.moveTo(saved, user);
    const tokenOf = (found: Finding | undefined): string | undefined =>
      typeof found === "object" && found.user === user ? found.token : undefined;
    // The widget may make its first request before it is the current one.
    const known = async (): Promise<Finding | undefined> =>
      Promise.resolve().then(() => this.#current);
    return this.#widgetOf(saved, {
      get: async (isToWrite) => tokenOf(await (isToWrite ? this.refresh() : known())),
      renew: async () => tokenOf(await this.refresh()),
    });
  }

  #widgetOf(saved: Saved, tokens: Tokens): Widget {
    return new Widget(this.#settings, saved, tokens, () => this.onChange());
  }

  #keyOf(owner: string): string {
    return `troika ${this.#settings.base} ${this.#settings.agent} ${owner}`;
  }
}
