import type { Config } from "../../config/schema.ts";
import { graphRun } from "../../graph/graph.ts";
import { nodeRun } from "../../graph/node.ts";
import { recallRun } from "../../harness/context/recall.ts";
import { modelRun } from "../../harness/model/run.ts";
import { listingRun } from "../../harness/tool/mcp.ts";
import { toolRun } from "../../harness/tool/run.ts";
import { agentRun } from "../../loop/agent.ts";
import { CANCELLED, type Event } from "../../run/events.ts";
import type { Kind, TurnContext } from "../../run/kind.ts";
import { outcomeOf, ROOT, Tree } from "../../run/tree.ts";
import type { Values } from "../../run/values.ts";
import { type TaskContext, type TurnSpec, turnRun } from "../turn.ts";
import { initialState, isForkOrTrial, type TaskState, taskKeyOf } from "./state.ts";

const KINDS: Record<string, Kind> = {
  turn: turnRun,
  graph: graphRun,
  node: nodeRun,
  agent: agentRun,
  model: modelRun,
  tool: toolRun,
  listing: listingRun,
  recall: recallRun,
};

export type TaskTurnContext = TurnContext &
  Pick<TaskContext, "config" | "memory" | "isForkOrTrial">;

export const endsTurn = (event: Event): event is Event<"run.ended"> & { path: typeof ROOT } =>
  event.type === "run.ended" && event.path === ROOT;

/** A task as its events have made it. The live journal, replay and forks all fold through this. */
export class Timeline {
  readonly state: TaskState;
  readonly values: Values;
  /** The open turn's runs. */
  tree: Tree | undefined;

  /** Begins at a task's first event, or at a snapshot taken between turns. */
  constructor(from: Event<"task.created"> | TaskState, { keep, read, find }: Values) {
    this.values = { keep, read, find };
    this.state = "type" in from ? initialState(from, this.values) : from;
  }

  fold(event: Event): void {
    const { state } = this;
    state.seq = event.seq;
    state.updatedAt = event.at;
    if (state.activity === "waiting") state.activity = "running";
    this.tree?.fold(event);
    switch (event.type) {
      case "input.received": {
        const { type, seq, at, turn, ...input } = event;
        state.queue.push(input);
        break;
      }
      case "turn.started":
        this.#startTurn(event);
        break;
      case "model.finished":
        if (event.shown && event.reply) {
          state.shown = event.reply;
        }
        break;
      case "status.changed":
        state.activity = event.status;
        break;
      case "task.paused":
      case "task.resumed":
        state.paused = event.type === "task.paused";
        break;
      case "task.cancelled":
        state.paused = false;
        if (!event.keepsQueue) state.queue = [];
        this.tree?.stop(this.tree.root, CANCELLED);
        break;
      case "task.forked":
        this.#fork(event);
        break;
    }
    if (!endsTurn(event)) return;
    state.outcome = outcomeOf(event);
    state.activity = "running";
    this.tree = undefined;
  }

  /** What the open turn's runs see at a moment, under a config. */
  context(config: Config, now: number): TaskTurnContext {
    const { id, turn, seq, memory, current, claims } = this.state;
    const held = current?.permissions ?? [];
    const user = {
      id: this.state.user,
      claims: claims ? this.values.read(claims) : {},
      permissions: held === "all" ? config.permissions : held,
    };
    const scope = { user, task: { id }, now: new Date(current?.startedAt ?? now) };

    return {
      ...this.values,
      config,
      memory,
      isForkOrTrial: isForkOrTrial(this.state),
      taskId: id,
      taskKey: taskKeyOf(this.state),
      writing: this.tree?.writing ?? [],
      turn,
      user,
      scope,
      now,
      seq: seq + 1,
    };
  }

  #startTurn({ at, seq, turn, input, replaces }: Event<"turn.started">): void {
    const { state } = this;
    const next = state.queue.shift();
    if (!next) throw new Error(`Turn ${turn} has no input.`);
    state.turn = turn;
    state.current = { ...next, startedAt: at, firstSeq: seq };
    state.claims = next.claims ?? state.claims;
    state.outcome = undefined;
    state.shown = undefined;
    const spec: TurnSpec = { kind: "turn", name: state.agent, input, replaces, aside: state.aside };
    const context = {
      ...this.values,
      memory: state.memory,
      turn,
      get seq(): number {
        return state.seq;
      },
    };
    this.tree = new Tree(KINDS, context, spec, state.account, at);
  }

  #fork({ id, traceId, from, permissions, configVersion, at, state }: Event<"task.forked">): void {
    const current = this.state.current && { ...this.state.current, permissions, configVersion };
    const changes: Partial<TaskState> = {
      id,
      traceId,
      current,
      forkedFrom: from,
      createdAt: at,
      chat: undefined,
      queue: [],
      paused: false,
      activity: "running",
    };
    Object.assign(this.state, changes);
    this.tree?.fork(state);
  }
}
