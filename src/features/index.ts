import type { Feature } from "../run/feature.ts";

/** Every feature, in the order in which the engine asks them. */
export const FEATURES: readonly Feature[] = [];
