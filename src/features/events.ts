// Every type of event that the API gives, for clients. A layer or a feature adds its events in a file of its
// own, and TypeScript sees only the files that something names, so the features' are named here. They must
// not need the Worker's types, which a browser's code lacks.

export type { LiveText, ShownEvent } from "../api/event.ts";
export type {} from "../graph/node.ts";
export type {} from "../graph/undo.ts";
export type {} from "../loop/state.ts";
export type {} from "../task/views/events.ts";
export type {} from "../tenant/hooks.ts";
export type {} from "./caps/holds.ts";
export type {} from "./caps/run.ts";
export type {} from "./channels/events.ts";
export type {} from "./claim/events.ts";
export type {} from "./escalation/state.ts";
export type {} from "./follow-ups/silence.ts";
export type {} from "./grounding/events.ts";
export type {} from "./guards/state.ts";
export type {} from "./knowledge/events.ts";
export type {} from "./outcomes/events.ts";
export type {} from "./output-guards/run.ts";
export type {} from "./ratings/rate.ts";
export type {} from "./recovery/events.ts";
export type {} from "./takeover/state.ts";
export type {} from "./user-memory/run.ts";
