// A screen is a run that a feature starts beside the turn's agent or graph, to look at what the user has
// said. No other run of the turn moves until it has.

import type { SharedState } from "../harness/run-context.ts";
import type { Spec } from "../run/events.ts";
import type { Feature } from "../run/feature.ts";
import { firstOf } from "../run/feature.ts";

/** The screen that the turn needs now, if any. */
export const screenFor = (
  agent: string,
  features: readonly Feature[],
  shared: SharedState,
): Spec | undefined => firstOf(features, (feature) => feature.screen?.(shared, agent));

/** A screen's name begins with a colon, as that of no agent or graph can. */
export const isScreen = ({ name }: Spec): boolean => name.startsWith(":");
