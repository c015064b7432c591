import {
  type Answer,
  type Failure,
  type Problem,
  type RequestOptions,
  request,
  UNREACHABLE,
} from "./request.ts";

/** Where one customer's tokens come from. */
export interface Tokens {
  get(): Promise<Answer<string>>;
  /** Gives a token in place of one that has been refused. */
  replace(refused: string): Promise<Answer<string>>;
}

export interface Identity extends Tokens {
  /** Asks the page who is there now, and fails unless it is still this customer. */
  confirm(): Promise<Failure | undefined>;
}

/** These are true of the whole chat, and not of one request. */
const GENERAL: Problem[] = ["unreachable", "blocked", "signIn", "busy", "unverified"];

/** Makes requests as one customer, until `signal` says that they have left. */
export class Client {
  /** What stands in the way of every request, going by the last one. */
  problem: Problem | undefined;
  readonly signal: AbortSignal;
  readonly #base: string;
  readonly #identity: Identity;
  readonly #onChange: () => void;

  constructor(base: string, identity: Identity, signal: AbortSignal, onChange: () => void) {
    this.#base = base;
    this.#identity = identity;
    this.signal = signal;
    this.#onChange = onChange;
  }

  urlOf(path: string): string {
    return `${this.#base}v1/${path}`;
  }

  async confirm(): Promise<Failure | undefined> {
    const failure = await this.#identity.confirm();
    return this.signal.aborted ? UNREACHABLE : failure;
  }

  /** Says or decides something in the customer's name, if they are still the one at the page. */
  async act<Value>(path: string, body: object): Promise<Answer<Value>> {
    return (await this.confirm()) ?? this.request(path, { body });
  }

  async request<Value>(path: string, options: RequestOptions = {}): Promise<Answer<Value>> {
    if (this.signal.aborted) return UNREACHABLE;
    const sendWith = async (token: Answer<string>): Promise<Answer<Value>> =>
      token.ok ? request(this.urlOf(path), { ...options, token: token.value }) : token;

    const token = await this.#identity.get();
    let answer = await sendWith(token);
    if (token.ok && !answer.ok && answer.status === 401) {
      answer = await sendWith(await this.#identity.replace(token.value));
    }
    this.problem = !answer.ok && GENERAL.includes(answer.problem) ? answer.problem : undefined;
    this.#onChange();
    return answer;
  }
}
