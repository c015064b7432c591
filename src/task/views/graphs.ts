// A task's graphs as they stood at one of its events, under the config that its turn had pinned.

import type { Config } from "../../config/schema.ts";
import { suggest } from "../../expr/checker.ts";
import { holds } from "../../expr/expression.ts";
import { forwardExits, keyOf } from "../../graph/config.ts";
import type { GraphState } from "../../graph/graph.ts";
import { isLive, type Position } from "../../graph/liveness.ts";
import { type NodeState, nodeAt } from "../../graph/node.ts";
import { type NodePicture, pictureOf } from "../../graph/picture.ts";
import { runContextOf } from "../../run/context.ts";
import { type Event, isKind } from "../../run/events.ts";
import { parentPath } from "../../run/tree.ts";
import { required } from "../../util/assert.ts";
import type { JsonObject } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { type Caller, type Refusal, refuse } from "../access.ts";
import type { JournalReader } from "../journal/reader.ts";
import type { Timeline } from "../journal/timeline.ts";
import { excerpting } from "./excerpts.ts";
import { pinnedIn, walk } from "./replay.ts";

export interface RunPicture {
  name: string;
  start: string;
  nodes: NodePicture[];
  /** For each visit to a switch, by the `seq` of its last event: the position of the case that held. */
  cases: Record<number, number>;
}

/** The graph whose run starts at this event. */
export function graphAt(
  journal: JournalReader,
  _caller: Caller,
  { seq }: { seq: number },
): RunPicture | Refusal {
  const started = journal.event(seq);
  if (started?.type !== "run.started" || started.run.kind !== "graph") {
    return refuse("not_found", "That event does not start a graph.");
  }
  const cases: RunPicture["cases"] = {};
  let config = journal.config;
  for (const [event, timeline] of walk(journal)) {
    if (event.seq < seq) continue;
    // A fork may have moved the run to another config, so the latest is the one to draw.
    config = pinnedIn(timeline, journal);
    if (event.type !== "run.ended") continue;
    if (event.path === started.path) break;
    const isOwnNode = parentPath(required(event.path, "the path of a run")) === started.path;
    const held = isOwnNode ? caseThatHeld(event, timeline, config) : undefined;
    if (held !== undefined) cases[event.seq] = held;
  }
  const { name } = started.run;
  const graph = required(config.graphs[name], "the graph that ran");
  return { name, start: graph.start, nodes: pictureOf(graph, config), cases };
}

/** The journal has only where a switch led, and two cases may lead there, so they are judged again. */
function caseThatHeld(ended: Event, timeline: Timeline, config: Config): number | undefined {
  const run = timeline.tree?.runs.get(required(ended.path, "the path of a run"));
  const node = run && isKind(run.spec, "node") && nodeAt(run.spec, config);
  const exits = node ? forwardExits(node, config) : [];
  if (!run || !exits.some(({ when }) => when)) return undefined;
  const context = runContextOf(run, timeline.context(config, ended.at));
  const scope = required(context.inputOf("node"), "the graph's scope");
  return exits.findIndex(({ when = "true" }) => {
    const result = holds(when, scope);
    return result.ok && result.value;
  });
}

export interface ShownState {
  graph: string;
  state: JsonObject;
  /** The node that is open, if it has read its input already. */
  working?: string;
  /** The keys that a fork from here may change. */
  changeable: string[];
}

export const NO_GRAPH = "No graph is open at that event, so there is no state to change.";

/** The state of the turn's outermost graph, just after this event. */
export function stateAt(
  journal: JournalReader,
  _caller: Caller,
  { seq }: { seq: number },
): ShownState | Refusal {
  let last: Timeline | undefined;
  for (const [event, timeline] of walk(journal)) {
    last = timeline;
    if (event.seq > seq) break;
  }
  const open = last?.tree && openGraphIn(last, pinnedIn(last, journal));
  if (!open) return refuse("not_found", NO_GRAPH);
  const { values, spec } = open.state;
  const { read } = excerpting(journal.values, LIMITS.pageBytes / (values.length + 1));
  return {
    graph: spec.name,
    state: Object.fromEntries(values.map(([key, value]) => [key, read(value)])),
    working: open.position.stage === "working" ? open.position.node : undefined,
    changeable: open.keys.filter(open.isLive),
  };
}

/** Why a fork from here cannot change these keys of the state, if it cannot. */
export function problemWithChange(
  changed: string[],
  timeline: Timeline,
  config: Config,
): string | undefined {
  const open = openGraphIn(timeline, config);
  if (!open) return NO_GRAPH;
  const unknown = changed.find((key) => !open.keys.includes(key));
  if (unknown !== undefined) {
    return `The state has no key "${unknown}".${suggest(unknown, open.keys)}`;
  }
  const dead = changed.find((key) => !open.isLive(key));
  if (dead === undefined) return undefined;
  return `A change to "${dead}" would have no effect: from here on, nothing reads it before it is written. Fork from the start of the node that reads it.`;
}

interface OpenGraph {
  state: GraphState;
  position: Position;
  /** Every key that some node writes. */
  keys: string[];
  isLive(key: string): boolean;
}

function openGraphIn({ tree }: Timeline, config: Config): OpenGraph | undefined {
  const [run] = tree?.root.children ?? [];
  const graph = run?.spec.kind === "graph" && config.graphs[run.spec.name];
  if (!graph) return undefined;
  const state = run.state as GraphState;
  const [visit] = run.children;
  const position: Position = { resultKey: state.resultKey, stage: "reading" };
  if (visit?.spec.kind === "node") {
    position.node = visit.spec.name;
    if ((visit.state as NodeState).isPrepared) position.stage = "working";
  } else if (state.last) {
    Object.assign(position, { node: state.last.node, stage: "ended" });
  }
  const written = Object.entries(graph.nodes).flatMap(
    ([name, node]) => keyOf(name, node, config) ?? [],
  );
  const keys = [...new Set(written)];
  return { state, position, keys, isLive: (key) => isLive(key, position, graph, config) };
}
