import type { Summary } from "../api/task.ts";
import { inputOf, type Schedule } from "../config/schedule.ts";
import { watched } from "../harness/transport.ts";
import { type Caller, isRefusal, type Refusal, refuse, SCHEDULE } from "../task/access.ts";
import type { Terms } from "../task/host.ts";
import { latestTick, tickAfter } from "../util/cron.ts";
import { LIMITS } from "../util/limits.ts";
import { digest } from "../util/text.ts";
import { iso } from "../util/time.ts";
import type { TenantHost } from "./host.ts";
import { metaOf } from "./schema.ts";

export interface ShownSchedule extends Pick<Schedule, "agent" | "cron" | "timeZone"> {
  name: string;
  next: string | null;
  lastTask?: string;
  /** Why the last tick started no task, if it did not. */
  problem?: string;
}

type Row = {
  name: string;
  timing: string;
  next: number | null;
  lastTask: string | null;
  problem: string | null;
};

const RETRY_MS = 5000;

/** Starts one task for each tick of each schedule. A task's id is made from its tick, so a repeated start finds it there. */
export class Schedules {
  readonly #host: TenantHost;
  readonly #termsFor: (user: string) => Terms;
  #retryAt = 0;

  constructor(host: TenantHost, termsFor: (user: string) => Terms) {
    this.#host = host;
    this.#termsFor = termsFor;
  }

  get dueAt(): number {
    const [first] = this.#host.storage.exec<Pick<Row, "next">>(
      "SELECT min(next) AS next FROM schedules",
    );
    return Math.max(first?.next ?? Infinity, this.#retryAt);
  }

  /** Takes up the current config. A schedule that is new, or has a new timing, begins with its next tick. */
  update(): void {
    const { storage, clock } = this.#host;
    const schedules = this.#current;
    storage.exec(
      "DELETE FROM schedules WHERE name NOT IN (SELECT value FROM json_each(?))",
      JSON.stringify(Object.keys(schedules)),
    );
    for (const [name, schedule] of Object.entries(schedules)) {
      storage.exec(
        `INSERT INTO schedules VALUES (?, ?, ?, NULL, NULL) ON CONFLICT DO UPDATE
          SET timing = excluded.timing, next = excluded.next WHERE timing != excluded.timing`,
        name,
        `${schedule.cron} ${schedule.timeZone}`,
        tickAfter(schedule, clock.now()) ?? null,
      );
    }
  }

  /** Has each schedule begin with its next tick. */
  skipMissed(): void {
    this.#host.storage.exec("UPDATE schedules SET timing = ''");
    this.update();
  }

  /** Notes the deployment's address, to which the services that a scheduled task calls may call back. */
  noteOrigin(origin: string): void {
    if (origin !== this.origin) metaOf(this.#host.storage).set("origin", origin);
  }

  list(): ShownSchedule[] {
    const schedules = this.#current;
    return this.#host.storage
      .exec<Row>("SELECT * FROM schedules")
      .flatMap(({ name, next, lastTask, problem }) => {
        const schedule = schedules[name];
        if (!schedule) return [];
        const { agent, cron, timeZone } = schedule;
        return {
          name,
          agent,
          cron,
          timeZone,
          next: next ? iso(next) : null,
          lastTask: lastTask ?? undefined,
          problem: problem ?? undefined,
        };
      });
  }

  async runDue(): Promise<void> {
    const { storage, clock } = this.#host;
    const now = clock.now();
    const due = storage.exec<Row & { next: number }>(
      "SELECT * FROM schedules WHERE next <= ?",
      now,
    );
    const runs = await Promise.allSettled(
      due.map(async ({ name, timing, next }) => {
        const schedule = this.#current[name];
        if (schedule) {
          const tick = latestTick(schedule, next, now);
          await watched(this.#host, LIMITS.deliveryMs / 1000, () =>
            this.start(name, String(tick), tick),
          );
        }
        // The config may have changed meanwhile, and then has set the next tick itself.
        const following = (schedule && tickAfter(schedule, now)) ?? null;
        storage.exec(
          "UPDATE schedules SET next = ? WHERE name = ? AND timing = ?",
          following,
          name,
          timing,
        );
      }),
    );
    this.#retryAt = runs.some(({ status }) => status === "rejected") ? clock.now() + RETRY_MS : 0;
  }

  /** Starts a schedule's task, unless one has been started under this key. */
  async start(name: string, key: string, at = this.#host.clock.now()): Promise<Summary | Refusal> {
    const schedule = this.#current[name];
    if (!schedule) return refuse("not_found", `There is no schedule "${name}".`);
    const started = await this.#begin(schedule, SCHEDULE + name, key, at);
    const [lastTask, problem] = isRefusal(started)
      ? [null, started.error.message]
      : [started.id, null];
    this.#host.storage.exec(
      "UPDATE schedules SET lastTask = coalesce(?, lastTask), problem = ? WHERE name = ?",
      lastTask,
      problem,
      name,
    );
    return started;
  }

  async #begin(
    schedule: Schedule,
    user: string,
    key: string,
    at: number,
  ): Promise<Summary | Refusal> {
    const { config, isBlocked } = this.#termsFor(user);
    if (isBlocked) return refuse("forbidden", `${user} is blocked.`);
    const id = digest(JSON.stringify([user, key]));
    const input = inputOf(schedule, user, id, at);
    if (!input.ok) return refuse("invalid", `Its input cannot be worked out: ${input.message}`);
    const caller: Caller = {
      id: user,
      role: "staff",
      permissions: schedule.permissions,
      claims: {},
    };
    const identity = {
      id,
      traceId: digest(id),
      origin: this.origin,
      once: { key: "start", hash: id },
    };
    return this.#host
      .task(id)
      .start(caller, { ...identity, agent: schedule.agent, input: input.value, config });
  }

  get origin(): string {
    return metaOf(this.#host.storage).get("origin") ?? "";
  }

  get #current(): Record<string, Schedule> {
    return this.#host.configs.compile(this.#termsFor(SCHEDULE).config.text).schedules;
  }
}
