/** A `status` of 0 means that there was no answer. */
export type Answer<Value> = { ok: true; value: Value } | { ok: false; status: number };

/** Where one customer's tokens come from. None is given while it is not certain that they are still the customer. */
export interface Tokens {
  /** With `isToWrite`, the request will say or decide something in their name. */
  get(isToWrite: boolean): Promise<string | undefined>;
  /** Gives a token in place of one that has been refused. */
  renew(refused: string): Promise<string | undefined>;
}

export function request(
  url: string,
  token: string | undefined,
  body?: object,
  once?: string,
): Promise<Response> {
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(body && { "content-type": "application/json" }),
    ...(once && { "idempotency-key": once }),
  };
  return fetch(url, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
}

/** Whoever set the page up needs the cause of a refused sign-in, and a customer does not. */
export const reportRefusal = async (response: Response): Promise<void> =>
  console.error(new Error(`Troika: ${await response.text()}`));

/** Makes requests as one customer, and gets a new token when theirs has ended. */
export class Client {
  readonly #base: string;
  readonly #tokens: Tokens;

  constructor(base: string, tokens: Tokens) {
    this.#base = base;
    this.#tokens = tokens;
  }

  urlOf(path: string): string {
    return `${this.#base}v1/${path}`;
  }

  /** Sends a GET or, with a body, a POST. */
  async open(path: string, body?: object, once?: string): Promise<Response | undefined> {
    const send = (token: string): Promise<Response | undefined> =>
      request(this.urlOf(path), token, body, once).catch(() => undefined);
    const token = await this.#tokens.get(Boolean(body) && !path.endsWith("/socket-tokens"));
    const response = token ? await send(token) : undefined;
    if (!token || response?.status !== 401) return response;
    const renewed = await this.#tokens.renew(token);
    return renewed ? send(renewed) : undefined;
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
}
