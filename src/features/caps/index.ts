import type { Feature } from "../../run/feature.ts";
import { HEX_DIGITS } from "../../util/text.ts";
import { capsCheck, quotasOf } from "./check.ts";
import { checkCaps, toolKeys } from "./config.ts";
import { foldHolds, releaseHolds, releaseSink } from "./holds.ts";
import { CapLedger } from "./ledger.ts";
import { capsRun } from "./run.ts";

export const caps: Feature = {
  name: "caps",
  keys: { tool: toolKeys },
  checkConfig: checkCaps,
  callCheck: capsCheck,
  retest: () => ({ call: quotasOf }),
  kinds: { caps: capsRun },
  services: { caps: CapLedger },
  storesInServices: { caps: { ids: () => [...HEX_DIGITS], copied: ["secret", "holds", "totals"] } },
  fold: foldHolds,
  react: releaseHolds,
  sinks: { caps: releaseSink },
};
