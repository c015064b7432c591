import type { Pinned } from "../../config/configs.ts";
import type { Config } from "../../config/schema.ts";
import { filesOf } from "../../conversation/message.ts";
import { nodeAt } from "../../graph/node.ts";
import { fingerprintOf, writesIn } from "../../harness/tool/call-log.ts";
import { writesUnderWay } from "../../harness/tool/state.ts";
import type { Event, EventBody, Spec } from "../../run/events.ts";
import { isKind } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import type { JsonObject } from "../../util/json.ts";
import { canonical } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import { type Caller, commonPermissions, type Refusal, refuse } from "../access.ts";
import type { Host } from "../host.ts";
import { dropQueued } from "../intake.ts";
import { Journal } from "../journal/journal.ts";
import { configName, fileName, valueName, valuesIn } from "../journal/names.ts";
import { createdIn, type JournalReader } from "../journal/reader.ts";
import { FORMAT } from "../journal/store.ts";
import { Timeline } from "../journal/timeline.ts";
import { problemWithChange } from "../views/graphs.ts";
import { openAsks } from "./answer.ts";
import type { Idempotency } from "./idempotency.ts";

export interface ForkRequest {
  seq: number;
  id: string;
  traceId: string;
  /** The config that the fork runs under. The default is the one that its turn had pinned. */
  config?: Pinned;
  /** The deployment is in recovery, which the copied events may be too early to know. */
  inRecovery?: true;
  state?: JsonObject;
}

/**
 * All that a fork is made from: the first events of a journal, the stored texts that they refer to,
 * and the fork's own settings.
 */
export interface Copy {
  /** The stored format of the events. */
  format: number;
  user: string;
  events: Event[];
  texts: Map<string, string>;
  fork: Omit<EventBody<"task.forked">, "state" | "writes" | "latestWrites">;
  writes?: string[];
  latestWrites?: { tool: string; args: string }[];
  state?: JsonObject;
  once?: Idempotency;
}

const TOO_LARGE = refuse("conflict", "The task is too large to fork at that event.");

export function copyOf(
  journal: JournalReader,
  caller: Caller,
  request: ForkRequest,
): Copy | Refusal {
  const { state } = journal;
  if (request.seq > state.seq) return refuse("invalid", `The last event is ${state.seq}.`);
  const created = createdIn(journal);
  const timeline = new Timeline(created, valuesIn(journal), journal.features);
  const events: Event[] = [created];
  let size = 0;
  for (const event of journal.events(1)) {
    // A fork drops queued inputs, so a copy must reach the start of the first turn. Nor can
    // it begin between an agent's suspension and the input for which that was suspended.
    if (event.seq > request.seq && timeline.state.current && event.type !== "input.taken") break;
    size += JSON.stringify(event).length;
    if (size > LIMITS.forkChars) return TOO_LARGE;
    timeline.fold(event);
    events.push(event);
  }

  const { configVersion, permissions } = required(timeline.state.current, "a first turn");
  const config = request.config && journal.compile(request.config);
  const refusal = refuseFork(timeline, config ?? journal.configAt(configVersion), request);
  if (refusal) return refusal;
  const texts = textsOf(events, journal);
  if (!texts) return TOO_LARGE;
  if (request.config) texts.set(configName(request.config.version), request.config.text);
  const fork: Copy["fork"] = {
    type: "task.forked",
    id: request.id,
    traceId: request.traceId,
    from: state.id,
    user: state.user === timeline.state.user ? undefined : state.user,
    by: caller.id,
    permissions: commonPermissions(permissions, caller.permissions),
    configVersion: request.config?.version ?? configVersion,
    inRecovery: request.inRecovery,
  };
  const copied = { format: FORMAT, user: state.user, events, texts, ...writesOf(journal) };
  return { ...copied, fork, state: request.state };
}

/** An approver is shown this many of the original's calls to a tool. */
const SHOWN_WRITES = 3;

/** The writes that a task has made, or may have. A fork counts its original's too. */
function writesOf({ state, tree, values }: JournalReader): Pick<Copy, "writes" | "latestWrites"> {
  const { read } = values;
  const made = writesIn(state.shared.calls, values).filter((write) => write.ok);
  const sent = writesUnderWay(tree?.writing ?? []).map(({ spec, args }) => ({ ...spec, args }));
  const own = [...made, ...sent];
  const { writes, latestWrites } = state.original ?? {};
  const fingerprints = own.map(({ tool, args }) => fingerprintOf(tool, read(args)));
  const latestOf = <Write extends { tool: string }>(all: Write[]): Write[] =>
    [...Map.groupBy(all, ({ tool }) => tool).values()].flatMap((same) => same.slice(-SHOWN_WRITES));
  const shown = latestOf(own).map(({ tool, args }) => ({
    tool,
    args: clip(JSON.stringify(read(args)), 500),
  }));
  const all = [...(latestWrites ? read(latestWrites) : []), ...shown];
  return {
    writes: [...new Set([...fingerprints, ...(writes ? read(writes) : [])])],
    latestWrites: latestOf([...new Map(all.map((write) => [canonical(write), write])).values()]),
  };
}

export function adopt(host: Host, copy: Copy): Journal | Refusal {
  // For some minutes after a deploy, the original task may run another release than its fork.
  if (copy.format !== FORMAT) return refuse("conflict", "An upgrade is under way. Try again.");
  const { events, texts, fork, writes, latestWrites, state } = copy;
  const journal = Journal.create(host, () => createdIn({ event: () => events[0] }), texts);
  for (const event of events.slice(1)) journal.inherit(event);
  dropQueued(journal, 0);
  const { keep } = journal.values;
  journal.append({
    ...fork,
    writes: writes && keep(writes),
    latestWrites: latestWrites && keep(latestWrites),
    state: state && keep(state),
  });
  // An open approval names the original task's call. Closing it makes the fork's call ask again,
  // under its own id.
  for (const { ask, path } of openAsks(journal)) {
    if (ask.kind === "approval") journal.append({ type: "ask.closed", askId: ask.id }, { path });
  }
  return journal;
}

function refuseFork(timeline: Timeline, config: Config, request: ForkRequest): Refusal | undefined {
  const { tree, state } = timeline;
  if (tree?.hasUnsettledWrite) return refuse("conflict", "A write is unsettled at that event.");
  const specs = [...(tree?.runs.values() ?? [])].map((run) => run.spec);
  const lacking = [{ kind: "turn", name: state.agent }, ...specs].find((spec) =>
    isLacking(spec, config),
  );
  if (lacking)
    return refuse("conflict", `That config lacks "${lacking.name}", which is open there.`);
  const problem = request.state && problemWithChange(Object.keys(request.state), timeline, config);
  return problem ? refuse("invalid", problem) : undefined;
}

function isLacking(spec: Spec, config: Config): boolean {
  if (spec.kind === "turn" || spec.kind === "sideCall")
    return !config.agents[spec.name] && !config.graphs[spec.name];
  if (spec.kind === "agent") return !config.agents[spec.name];
  if (spec.kind === "graph") return !config.graphs[spec.name];
  return isKind(spec, "node") && !nodeAt(spec, config);
}

/**
 * Collects the stored values, configs and files that the events refer to. Returns nothing if they are too
 * large to send.
 */
function textsOf(events: Event[], journal: JournalReader): Map<string, string> | undefined {
  const texts = new Map<string, string>();
  const unread = [JSON.stringify(events)];
  let size = 0;
  for (let text = unread.pop(); text !== undefined; text = unread.pop()) {
    size += text.length;
    if (size > LIMITS.forkChars) return undefined;
    for (const [, id, version] of text.matchAll(/"\$stored":"(\w+)"|"configVersion":"([\w-]+)"/g)) {
      const name = id ? valueName(id) : configName(required(version, "a config's version"));
      const found = texts.has(name) ? undefined : journal.text(name);
      if (found === undefined) continue;
      texts.set(name, found);
      unread.push(found);
    }
  }
  for (const { id } of events.flatMap(({ message }) => (message ? filesOf(message) : []))) {
    if (texts.has(fileName(id))) continue;
    const data = journal.text(fileName(id)) ?? "";
    size += data.length;
    if (size > LIMITS.forkChars) return undefined;
    texts.set(fileName(id), data);
  }
  return texts;
}
