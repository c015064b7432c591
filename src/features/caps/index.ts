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
  storesInServices: {
    caps: {
      ids: () => [...HEX_DIGITS],
      copied: ["secret", "holds", "totals"],
      // Calls may have been made between the copies of the two tables.
      afterRestore: [
        "DELETE FROM totals",
        "INSERT INTO totals SELECT key, printf('%.9f', total(amount)) FROM holds WHERE key IS NOT NULL GROUP BY key",
      ],
    },
  },
  fold: foldHolds,
  react: releaseHolds,
  sinks: { caps: releaseSink },
};
