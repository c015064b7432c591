import { BARRED, RELEASE_NOTE, STAFF_NOTE } from "./marks.ts";
import type { Person } from "./people.ts";
import type { Simulation } from "./simulation.ts";
import { SECOND } from "./time.ts";

/** A customer closes a stream after this long, which cancels nothing. */
const PATIENCE_MS = 4 * SECOND;

/** The wire API as a client sees it. It also watches all that customers are given. */
export class Api {
  readonly #sim: Simulation;

  constructor(sim: Simulation) {
    this.#sim = sim;
  }

  get(person: Person, path: string, headers = {}) {
    return this.send(person, "GET", path, undefined, headers);
  }

  post(person: Person, path: string, body = {}, headers = {}) {
    return this.send(person, "POST", path, body, headers);
  }

  /** Lets time pass until the request is answered. A stream is then read in the background. */
  async send(person: Person, method: string, path: string, body?: object, headers = {}) {
    const sim = this.#sim;
    const request = new Request(`https://shop.test/v1${path}`, {
      method,
      headers: {
        authorization: `Bearer ${person.token}`,
        "content-type": "application/json",
        ...headers,
      },
      body: body && JSON.stringify(body),
    });
    const received = await sim.waitFor(this.#exchange(person, request));
    // AG-UI gives a conflict as a stream that holds nothing but an error.
    const isConflict =
      received.text.includes("RUN_ERROR") && !received.text.includes("RUN_STARTED");
    const status = isConflict ? 409 : received.status;
    const answer = {
      ...received,
      status,
      ok: status < 300,
      isRefused: status >= 400 && status < 500,
    };
    if (method !== "GET") sim.tell(`${person.id}: ${method} ${path}`, body, answer.status);
    if (answer.status === 400) sim.faults.push(`${method} ${path} was not valid: ${answer.text}`);
    if (answer.ok && person.isBlocked) sim.servedWhileBlocked.push(`${method} ${path}`);
    return answer;
  }

  async #exchange(person: Person, request: Request) {
    const response = await this.#sim.platform.fetch(request);
    const { status, headers } = response;
    const type = headers.get("content-type") ?? "";
    const received = { status, text: "", body: undefined, taskId: headers.get("troika-task") };
    const onText = (text: string) => {
      received.text += text;
      const hasNote = text.includes(STAFF_NOTE) || text.includes(RELEASE_NOTE);
      if (person.isCustomer && hasNote) this.#sim.leaks.push("a customer");
      this.#sim.hasShownBarred ||= person.isCustomer && text.includes(BARRED);
    };
    if (type.includes("event-stream")) void this.#listen(response, onText);
    else onText(await response.text().catch(() => ""));
    if (type.includes("application/json")) received.body = JSON.parse(received.text);
    received.taskId ??= received.body?.id;
    return received;
  }

  async #listen({ body }: Response, onText: (text: string) => void): Promise<void> {
    const reader = body.getReader();
    const stay = this.#sim.clock.after(PATIENCE_MS, () => reader.cancel().catch(() => {}));
    // A crash cuts a stream off, which a client takes as its end.
    const next = () => reader.read().catch(() => ({ done: true }));
    for (let piece = await next(); !piece.done; piece = await next()) {
      onText(Buffer.from(piece.value).toString());
    }
    stay();
  }
}
