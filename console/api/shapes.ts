import type { ShownAsk } from "../../src/api/ask.ts";
import type { NodePicture } from "../../src/graph/picture.ts";
import type { JsonObject } from "../../src/util/json.ts";

export type { ShownMessage } from "../../src/api/message.ts";
export type { Summary } from "../../src/api/task.ts";
export type { Located } from "../../src/config/locate.ts";
export type {
  BacktestChange,
  BacktestPage,
  BacktestReport,
} from "../../src/features/backtest/report.ts";
export type { LiveText, ShownEvent } from "../../src/features/events.ts";
export type { Document, DocumentPage, Hit } from "../../src/features/knowledge/document.ts";
export type { ShownMiss } from "../../src/features/knowledge/misses.ts";
export type { OutcomeFigures, OutcomesAnswer } from "../../src/features/outcomes/figures.ts";
export type { UserFact } from "../../src/features/user-memory/run.ts";
export type { Prompt, Reply } from "../../src/harness/model/prompt.ts";
export type { Left, Usage } from "../../src/run/budget.ts";
export type { Amount } from "../../src/run/daily.ts";
export type { Reason } from "../../src/run/events.ts";
export type { Difference } from "../../src/task/views/difference.ts";
export type { RunPicture, ShownState } from "../../src/task/views/graphs.ts";
export type { Trace, TracedRun } from "../../src/task/views/trace.ts";
export type { AuditPage } from "../../src/tenant/audit-log.ts";
export type { Figures, Ranges } from "../../src/tenant/figures.ts";
export type { ShownSchedule } from "../../src/tenant/schedules.ts";
export type { StatsAnswer } from "../../src/tenant/stats.ts";
export type { VersionEntry } from "../../src/tenant/versions.ts";
export type { Json } from "../../src/util/json.ts";
export type { JsonObject, NodePicture, ShownAsk };

export interface Me {
  id: string;
  role: "admin" | "staff" | "user";
  name?: string;
  teams: string[];
  /** When the token ends. The admin key never does. */
  expiresAt?: string;
}

export interface RestoreState {
  state: "none" | "loading" | "recovering";
  backupAt?: string;
}

export interface AgentCard {
  name: string;
  kind: "agent" | "graph";
  description?: string;
  public: boolean;
  files: boolean;
  input?: JsonObject;
}

export interface GraphPicture {
  name: string;
  start: string;
  nodes: NodePicture[];
}
