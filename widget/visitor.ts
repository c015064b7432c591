import type { Tokens } from "./client.ts";
import { type Answer, type Problem, report, request } from "./request.ts";
import type { Settings } from "./settings.ts";
import type { Saved } from "./storage/saved.ts";

interface Grant {
  token: string;
  expiresAt: string;
}

/** A token is renewed this often at the least, so that a visitor has nearly its whole life in which to come back. */
const RENEWAL_MS = { shortest: 10_000, longest: 86_400_000 };

const REFUSALS: Record<number, Problem> = { 403: "unverified", 404: "signIn", 429: "busy" };

/** The tokens of a customer with no account. All the browser's tabs are the same visitor. */
export class VisitorTokens implements Tokens {
  readonly #settings: Settings;
  readonly #saved: Saved;
  #making: Promise<Answer<string>> | undefined;
  #isRenewing = false;

  constructor(settings: Settings, saved: Saved) {
    this.#settings = settings;
    this.#saved = saved;
  }

  async get(): Promise<Answer<string>> {
    const { token, renewAt = 0 } = this.#saved.get("visitor") ?? {};
    if (token && Date.now() >= renewAt) this.#renew(token);
    if (token) return { ok: true, value: token };
    this.#making ??= this.#make().finally(() => {
      this.#making = undefined;
    });
    return this.#making;
  }

  replace(refused: string): Promise<Answer<string>> {
    if (this.#saved.get("visitor")?.token === refused) this.#saved.set("visitor", undefined);
    return this.get();
  }

  async #make(): Promise<Answer<string>> {
    const { base, getTurnstileToken } = this.#settings;
    let turnstile: string | undefined;
    try {
      turnstile = await getTurnstileToken?.();
    } catch (thrown) {
      report("getTurnstileToken failed.", thrown);
      return { ok: false, problem: "unverified" };
    }
    const made = await request<Grant>(`${base}v1/visitors`, { body: { turnstile } });
    if (!made.ok) {
      if (made.detail) report("No visitor could be made.", made.detail);
      return { ok: false, problem: REFUSALS[made.status ?? 0] ?? "unreachable" };
    }
    // Another tab may have got one meanwhile.
    return { ok: true, value: this.#saved.get("visitor")?.token ?? this.#keep(made.value) };
  }

  async #renew(token: string): Promise<void> {
    if (this.#isRenewing) return;
    this.#isRenewing = true;
    const url = `${this.#settings.base}v1/visitors/renew`;
    const renewed = await request<Grant>(url, { token, body: {} });
    if (renewed.ok && this.#saved.get("visitor")?.token === token) this.#keep(renewed.value);
    // A refusal would only be repeated, so the next try is left to the next page.
    this.#isRenewing = !renewed.ok && renewed.problem !== "unreachable";
  }

  #keep({ token, expiresAt }: Grant): string {
    const halfLifeMs = (Date.parse(expiresAt) - Date.now()) / 2;
    const waitMs = Math.min(Math.max(halfLifeMs, RENEWAL_MS.shortest), RENEWAL_MS.longest);
    this.#saved.set("visitor", { token, renewAt: Date.now() + waitMs });
    return token;
  }
}
