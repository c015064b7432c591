import type { Feature } from "../../run/feature.ts";
import { backtestRoutes } from "./routes.ts";
import { backtestTask } from "./walk.ts";

declare module "../../task/views/queries.ts" {
  interface Queries {
    backtest: typeof backtestTask;
  }
}

export const backtest: Feature = {
  name: "backtest",
  queries: { backtest: backtestTask },
  routes: backtestRoutes,
};
