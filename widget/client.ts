import type { Saved } from "./saved.ts";
import type { Settings } from "./settings.ts";

/** A `status` of 0 means that there was no answer. */
export type Answer<Value> = { ok: true; value: Value } | { ok: false; status: number };

/** Makes requests as the customer, and gets a new token when theirs has ended. */
export class Client {
  /** The page has named no user. What is saved may then be that of somebody who has signed out. */
  isSignedOut = false;
  #hasSignedIn = false;
  readonly #settings: Settings;
  readonly #saved: Saved;
  #token: Promise<string> | undefined;

  constructor(settings: Settings, saved: Saved) {
    this.#settings = settings;
    this.#saved = saved;
  }

  urlOf(path: string): string {
    return `${this.#settings.base}v1/${path}`;
  }

  token(): Promise<string> {
    this.#token ??= this.#signIn().catch((thrown) => {
      this.#token = undefined;
      throw thrown;
    });
    return this.#token;
  }

  /** Sends a GET or, with a body, a POST. */
  async open(path: string, body?: object, once?: string): Promise<Response | undefined> {
    const send = async (): Promise<Response> => this.#fetch(path, await this.token(), body, once);
    const { user } = this.#saved.value;
    const token = await this.token().catch(() => undefined);
    // What was meant for one person's chat must not go out under another's name.
    const isSameUser = (): boolean => !body || !user || user === this.#saved.value.user;
    const response = token && isSameUser() ? await send().catch(() => undefined) : undefined;
    if (response?.status !== 401) return response;
    if (this.#saved.value.visitorToken === token) this.#saved.set({ visitorToken: undefined });
    if ((await this.#token) === token) this.#token = undefined;
    const renewed = await this.token().catch(() => undefined);
    return renewed && isSameUser() ? send().catch(() => undefined) : response;
  }

  async json<Value>(path: string, body?: object, once?: string): Promise<Answer<Value>> {
    const response = await this.open(path, body, once);
    if (!response?.ok) return { ok: false, status: response?.status ?? 0 };
    if (response.status === 204) return { ok: true, value: undefined as Value };
    return response.json().then(
      (value) => ({ ok: true, value }),
      () => ({ ok: false, status: 0 }),
    );
  }

  #fetch(path: string, token: string | undefined, body?: object, once?: string): Promise<Response> {
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { "content-type": "application/json" }),
      ...(once && { "idempotency-key": once }),
    };
    const method = body ? "POST" : "GET";
    return fetch(this.urlOf(path), { method, headers, body: JSON.stringify(body) });
  }

  async #signIn(): Promise<string> {
    const { getToken, getTurnstileToken } = this.#settings;
    const saved = this.#saved;
    if (getToken) {
      const token = await (async () => getToken())().catch((thrown) => {
        this.isSignedOut = !this.#hasSignedIn;
        throw thrown;
      });
      this.#become((await valueIn<{ id: string }>(this.#fetch("me", token))).id);
      this.#hasSignedIn = true;
      this.isSignedOut = false;
      return token;
    }
    if (saved.value.visitorToken) return saved.value.visitorToken;
    const body = { turnstile: await getTurnstileToken?.() };
    const made = await valueIn<Record<"token" | "user", string>>(
      this.#fetch("visitors", undefined, body),
    );
    // Another tab may have got one meanwhile, and both must be the same visitor.
    if (saved.value.visitorToken) return saved.value.visitorToken;
    this.#become(made.user);
    saved.set({ visitorToken: made.token });
    return made.token;
  }

  #become(user: string): void {
    const { user: earlier = user } = this.#saved.value;
    const nothing = { chat: undefined, seen: undefined, draft: undefined, unsent: undefined };
    this.#saved.set({ user, ...(earlier !== user && nothing) });
  }
}

async function valueIn<Value>(sent: Promise<Response>): Promise<Value> {
  const response = await sent;
  if (response.ok) return response.json();
  // Whoever set the page up needs the cause, and a customer does not.
  const refusal = new Error(`Troika: ${await response.text()}`);
  console.error(refusal);
  throw refusal;
}
