import type { Config } from "../../config/schema.ts";
import { filesOf, isStaffReply } from "../../conversation/message.ts";
import { graphRun } from "../../graph/graph.ts";
import { nodeRun } from "../../graph/node.ts";
import { undoRun } from "../../graph/undo.ts";
import { recallRun } from "../../harness/context/recall.ts";
import { modelRun } from "../../harness/model/run.ts";
import { listingRun } from "../../harness/tool/mcp.ts";
import { toolRun } from "../../harness/tool/run.ts";
import { agentRun } from "../../loop/agent.ts";
import { CANCELLED, type Event } from "../../run/events.ts";
import type { Feature } from "../../run/feature.ts";
import { mergedOf } from "../../run/feature.ts";
import type { Kind, TurnContext } from "../../run/kind.ts";
import {
  isChildOfRoot,
  isWithin,
  outcomeOf,
  ROOT,
  Tree,
  type TreeSnapshot,
} from "../../run/tree.ts";
import type { Values } from "../../run/values.ts";
import { required } from "../../util/assert.ts";
import type {} from "../hooks.ts";
import { isScreen, screenFor } from "../screen.ts";
import { sideCallRun } from "../side-call.ts";
import { type TaskContext, type TurnSpec, turnRun } from "../turn.ts";
import { unaskedTurnAfter } from "./answers.ts";
import { foldSpeech } from "./speech.ts";
import type { Turn } from "./state.ts";
import {
  hold,
  type Input,
  initialState,
  isForkOrTrial,
  passTo,
  retitle,
  type TaskState,
  taskKeyOf,
  userOfTurn,
} from "./state.ts";
import {
  transcribeInput,
  transcribeMessage,
  trimGraphTranscript,
  untranscribe,
} from "./transcribe.ts";

const KINDS: Record<string, Kind> = {
  turn: turnRun,
  graph: graphRun,
  node: nodeRun,
  agent: agentRun,
  sideCall: sideCallRun,
  model: modelRun,
  tool: toolRun,
  listing: listingRun,
  recall: recallRun,

  undo: undoRun,
};

const TAKES_INPUT: Event["type"][] = ["turn.started", "input.taken", "input.joined"];

export type TaskTurnContext = TurnContext &
  Pick<TaskContext, "config" | "shared" | "isForkOrTrial" | "original" | "sealedSecrets">;

export const endsTurn = (event: Event): event is Event<"run.ended"> & { path: typeof ROOT } =>
  event.type === "run.ended" && event.path === ROOT;

const entered = (input: Input, { seq }: Event): Input => ({
  ...input,
  joinedAt: input.joinedAt ?? seq,
});

/** All that folding has made of a task's events up to some point, as JSON. */
export interface Snapshot {
  state: TaskState;
  tree?: TreeSnapshot;
}

/** A task as its events have made it. The live journal, replay and forks all fold through this. */
export class Timeline {
  readonly state: TaskState;
  readonly values: Values;
  readonly features: readonly Feature[];
  /** The open turn's runs. */
  tree: Tree | undefined;

  /** Begins at a task's first event, or at a snapshot. */
  constructor(
    from: Event<"task.created"> | Snapshot,
    { keep, read, find }: Values,
    features: readonly Feature[],
  ) {
    this.features = features;
    this.values = { keep, read, find };
    this.state = "type" in from ? initialState(from, this.values, features) : from.state;
    if ("tree" in from && from.tree) this.#openTree(from.tree);
  }

  fold(event: Event): void {
    const [next] = this.state.queue;
    this.#foldOwn(event);
    const taken = TAKES_INPUT.includes(event.type) ? next : undefined;
    for (const feature of this.features) feature.fold?.(event, this, taken);
  }

  #foldOwn(event: Event): void {
    const { state } = this;
    state.seq = event.seq;
    if (!event.isUpkeep) state.updatedAt = event.at;
    // Any event may let a waiting turn move, except one that only changes the log of messages.
    if (state.activity === "waiting" && !event.isUpkeep && !event.type.startsWith("message."))
      state.activity = "running";
    this.tree?.fold(event);
    this.#foldConversation(event);
    state.unaskedTurn = unaskedTurnAfter(event, state.unaskedTurn);
    if (state.current && event.path !== undefined) this.#foldTurn(state.current, event, event.path);
    switch (event.type) {
      case "input.received": {
        const { type, seq, at, turn, message, willCutFrom, ...input } = event;
        if (willCutFrom) state.pendingCut = Math.min(willCutFrom, state.pendingCut ?? willCutFrom);
        state.queue.push(input);
        break;
      }
      case "turn.started":
        this.#startTurn(event);
        break;
      case "input.joined":
        hold(state, entered(this.#takeInput(event), event), event.at);
        break;
      case "input.withdrawn":
        untranscribe([...state.held, ...state.queue], state.shared);
        Object.assign(state, { held: [], heldSince: undefined });
        break;

      case "status.changed":
        state.activity = event.status;
        break;
      case "task.paused":
      case "task.resumed":
        state.paused = event.type === "task.paused";
        break;
      case "task.cancelled":
        state.paused &&= Boolean(event.keepsPause);
        state.isExpired ||= event.isExpired;
        // A turn whose graph is undoing its work ends as it would have.
        if (!this.tree?.writing.values().some(({ path }) => isChildOfRoot(path)))
          this.tree?.stop(this.tree.root, CANCELLED);
        break;
      case "task.forked":
        this.#fork(event);
        break;
    }
    if (!endsTurn(event)) return;
    if (
      state.current?.isRunByAgent === false &&
      !screenFor(state.agent, this.features, state.shared)
    )
      trimGraphTranscript(state.shared, this.values);
    state.outcome = { ...outcomeOf(event), seq: event.seq };
    state.shared.undos = [];
    state.activity = "running";
    this.tree = undefined;
  }

  /** What the open turn's runs see at a moment, under a config. */
  context(config: Config, now: number): TaskTurnContext {
    const { id, turn, seq, shared, current, claims, forkedFrom, original } = this.state;
    const held = current?.permissions ?? [];
    const user = {
      id: userOfTurn(this.state),
      claims: claims ? this.values.read(claims) : {},
      permissions: held === "all" ? config.permissions : held,
    };
    const scope = { user, task: { id }, now: new Date(current?.startedAt ?? now) };

    return {
      ...this.values,
      config,
      features: this.features,
      shared,
      isForkOrTrial: isForkOrTrial(this.state),
      original,

      sealedSecrets:
        current?.secrets && !forkedFrom ? this.values.read(current.secrets) : undefined,
      taskId: id,
      taskKey: taskKeyOf(this.state),
      writing: this.tree?.writing ?? [],
      runs: this.tree?.runs ?? new Map(),
      asking: this.tree?.asking ?? new Map(),

      turn,
      user,
      scope,
      now,
      seq: seq + 1,
    };
  }

  /** Keeps the queue of inputs and the model's transcript in step with the log of messages. */
  #foldConversation(event: Event): void {
    const { state } = this;
    const { message, dropsFrom, seq } = event;
    foldSpeech(state.speech, event, state.shared.calls);

    if (dropsFrom !== undefined) {
      state.queue = state.queue.filter(({ messageSeq }) => messageSeq < dropsFrom);
    }

    if (message?.role === "assistant" && !message.note) state.toldSeq = seq;

    if (!message) return;
    state.isExpired = undefined;
    if (isStaffReply(message)) {
      // What staff have read and replied to must stand, so an edit that is still queued replaces nothing.
      Object.assign(state, {
        staffSeq: seq,
        repliedSeq: seq,
        pendingCut: undefined,
        held: [],
        heldSince: undefined,
      });
    }
    for (const { id, bytes } of filesOf(message)) state.files[id] = bytes;
    transcribeMessage(message, seq, Boolean(state.current?.isRunByAgent), state.shared);
  }

  /** Keeps track of who runs the open turn, and of the messages that it answers while it waits. */
  #foldTurn(turn: Turn, event: Event, path: string): void {
    if (event.type === "run.started" && isChildOfRoot(path) && !isScreen(event.run))
      turn.isRunByAgent ??= event.run.kind === "agent";
    if (event.type === "input.taken") turn.taken = entered(this.#takeInput(event), event);
    if (event.type === "run.suspended") turn.stillSince ??= event.seq;
    else if (isWithin(path, this.state.agent)) {
      // Staff have decided, so the suspended agent moves again. A pending edit must not cut what it
      // does now out of the conversation.
      if (turn.stillSince && !this.tree?.root.stop) this.state.pendingCut = undefined;
      turn.stillSince = undefined;
    }
  }

  /** Moves the first queued input into the conversation. */
  #takeInput(event: Event): Input {
    const { state, values } = this;
    const input = required(state.queue.shift(), "a queued input to take");
    state.pendingCut = undefined;
    transcribeInput(input, event, state.shared, values);
    retitle(state, input, event, values);

    return input;
  }

  #startTurn(event: Event<"turn.started">): void {
    const { state } = this;
    const { at, seq, turn, input } = event;
    const next = this.#takeInput(event);
    state.turn = turn;
    state.current = { ...next, own: entered(next, event), startedAt: at, firstSeq: seq };
    state.claims = next.claims ?? state.claims;
    state.outcome = undefined;
    const spec: TurnSpec = {
      kind: "turn",
      name: state.agent,
      input,
      isSideCall: state.isSideCall,
      pieces: next.pieces,
    };
    this.#openTree({ spec, at });
  }

  #openTree(from: ConstructorParameters<typeof Tree>[3]): void {
    const { state } = this;
    const context = {
      ...this.values,
      features: this.features,
      shared: state.shared,
      turn: state.turn,
      get seq(): number {
        return state.seq;
      },
    };
    this.tree = new Tree(
      { ...KINDS, ...mergedOf(this.features, ({ kinds }) => kinds) },
      context,
      state.account,
      from,
    );
  }

  #fork(event: Event<"task.forked">): void {
    const { id, traceId, from, writes, latestWrites, permissions, configVersion, at, state } =
      event;
    const current = this.state.current && {
      ...this.state.current,
      permissions,
      configVersion,
      secrets: undefined,
    };
    const changes: Partial<TaskState> = {
      id,
      traceId,
      current,
      forkedFrom: from,
      original: { id: from, writes, latestWrites },
      createdAt: at,
      chat: undefined,
      paused: false,
      pendingCut: undefined,
      isHeld: false,
      held: [],
      heldSince: undefined,
      activity: "running",
    };
    Object.assign(this.state, changes);
    if (event.user) passTo(this.state, event.user, event.seq);
    this.state.shared.undos = [];
    this.tree?.fork(state, at);
  }
}
