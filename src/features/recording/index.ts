import { z } from "zod";
import { retrying } from "../../durable/stubs.ts";
import { route } from "../../http/api.ts";
import { taskIn } from "../../http/tasks.ts";
import type { Feature } from "../../run/feature.ts";
import { caseOf } from "./case.ts";

declare module "../../task/views/queries.ts" {
  interface Queries {
    case: typeof caseOf;
  }
}

export const recording: Feature = {
  name: "recording",
  queries: { case: caseOf },
  routes(app) {
    route(app, {
      on: "GET /v1/tasks/{id}/case",
      summary: "Gives a task as a case for troika eval",
      role: "staff",
      answer: z.looseObject({
        name: z.string(),
        agent: z.string(),
        turns: z.array(z.looseObject({})),
      }),
      handle: (request) => retrying(() => taskIn(request).query("case", request.caller, undefined)),
    });
  },
};
