import type { Io, RunContext } from "../run/kind.ts";
import type { Ref } from "../run/values.ts";
import type { SearchIndex } from "../search/search-index.ts";
import type { HarnessConfig } from "./config.ts";
import type { SpokenEntry, Transcript } from "./context/transcript.ts";
import type { CallRecord } from "./tool/call-log.ts";
import type { Listing } from "./tool/mcp.ts";
import type { Sessions } from "./tool/mcp-session.ts";

export type Env = Record<string, unknown>;
export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** What all the runs of a task share, from turn to turn. It is plain JSON. */
export interface SharedState {
  conversation: Transcript;
  /** Every call that has ended, oldest first. */
  calls: CallRecord[];

  /** The open turn's questions to the user and their answers, each with the run that it belongs to. */
  dialogue: { path: string; entry: SpokenEntry }[];
  /** What `remember` has pinned. */
  pins: { seq: number; path: string; text: string }[];

  /** The messages that no agent may be given, by their `seq`. */
  refused: number[];
  /** What each MCP server last offered. */
  listings: Record<string, Listing>;
  /** The cap on output that each model's thinking has needed, where the usual one was too low. */
  outputCaps: Record<string, number>;
  /** The ids of the files that each model's provider has refused. */
  refusedFiles: Record<string, string[]>;
}

export interface HarnessContext extends RunContext {
  config: HarnessConfig;
  shared: SharedState;
  /** The task is a fork or a trial, so staff must approve each of its real writes. */
  isForkOrTrial: boolean;

  /** The secrets of whoever sent the turn's input. */
  sealedSecrets?: string;
  /** In a fork, the task that it copies. */
  original: Original | undefined;
}

export interface Original {
  id: string;
  /** The fingerprints of the writes that it had made or sent when it was copied. */
  writes?: Ref<string[]>;
  /** The latest of them for each tool, for an approver to read. */
  latestWrites?: Ref<{ tool: string; args: string }[]>;
}

/** What an attempt may ask of the objects that outlive its task. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it in
export interface FeatureServices {}

export interface HarnessIo extends Io {
  service<Kind extends keyof FeatureServices>(kind: Kind, id: string): FeatureServices[Kind];
  /**
   * This `fetch` adds the trace header and follows no redirect. It does not check allowed hosts.
   */
  fetch: Fetch;
  /** Bindings and secrets. */
  env: Env;
  searchIndex: SearchIndex;
  /**
   * Gives a test of whether a value has a source in the task so far, where some feature keeps track of that.
   * With `mayBePart`, a part of an id between `_` or `-` counts too.
   */
  grounds?(): ((value: string, mayBePart?: boolean) => boolean) | undefined;
  /** The content of one of the task's files, as pieces of base64. */
  filePieces(fileId: string): Iterable<string>;
  /** The turn's open sessions with MCP servers. */
  sessions: Sessions;
  /** Sends text to open streams. */
  show(text: string): void;
  callbackUrl(callId: string): string;
}
