// The module of the backtest's report makes schemas as it loads. Zod would then try to compile them to
// code, which the console's security policy forbids.

import { z } from "zod";

z.config({ jitless: true });
