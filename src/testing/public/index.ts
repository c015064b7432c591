// This is `troika-agents/testing`, with which users test their own configs and tools.

export { call } from "../responses.ts";
export { CrashFault, type CrashReport, crashAtEveryStep, type Scenario } from "./crashes.ts";
export { type Duration, type TestDeployment, type TestUser, testDeployment } from "./deployment.ts";
export {
  MisbehaviourFault,
  type MisbehaviourReport,
  withMisbehavingModel,
} from "./misbehaviour/search.ts";
export type { Prompt, Reply, Script } from "./models.ts";
export type { Setup } from "./setup.ts";
export type { TestTask } from "./task.ts";
