import type { Feature } from "../run/feature.ts";
import { backtest } from "./backtest/index.ts";
import { callJudge } from "./call-judge/index.ts";
import { caps } from "./caps/index.ts";
import { channels } from "./channels/index.ts";
import { claims } from "./claim/index.ts";
import { clientTools } from "./client-tools/index.ts";
import { credentials } from "./credentials/index.ts";
import { escalation } from "./escalation/index.ts";
import { followUps } from "./follow-ups/index.ts";
import { grounding } from "./grounding/index.ts";
import { guards } from "./guards/index.ts";
import { knowledge } from "./knowledge/index.ts";
import { lastMessage } from "./last-message/index.ts";
import { outcomes } from "./outcomes/index.ts";
import { outputGuards } from "./output-guards/index.ts";
import { ratings } from "./ratings/index.ts";
import { recording } from "./recording/index.ts";
import { recovery } from "./recovery/index.ts";
import { repeats } from "./repeats/index.ts";
import { signIn } from "./sign-in/index.ts";
import { takeover } from "./takeover/index.ts";
import { teams } from "./teams/index.ts";
import { traces } from "./traces/index.ts";
import { userMemory } from "./user-memory/index.ts";
import { webhooks } from "./webhooks/index.ts";

/** Every feature, in the order in which the engine asks them. */
export const FEATURES: readonly Feature[] = [
  takeover,
  guards,
  escalation,
  followUps,
  claims,
  lastMessage,
  ratings,
  teams,
  clientTools,
  repeats,
  grounding,
  caps,
  recovery,
  callJudge,
  outputGuards,
  userMemory,
  knowledge,
  credentials,
  signIn,
  channels,
  outcomes,
  backtest,
  recording,
  webhooks,
  traces,
];
