import { z } from "zod";
import { SUBPROTOCOL, SUBSCRIBER } from "../../durable/sockets.ts";
import { retrying } from "../../durable/stubs.ts";
import { type App, route } from "../api.ts";
import { adminKeyOf, subprotocolsIn } from "../auth.ts";
import { Refused, reject, unlessRefused } from "../errors.ts";
import { mintSocketToken, subscriberOf } from "../socket-token.ts";
import { seqSchema, taskIn } from "../tasks.ts";
import { watchSocket } from "../users/restrict.ts";

/** The routes for a task's WebSocket, and for the token that opens it. */
export function socketRoutes(app: App): void {
  route(app, {
    on: "POST /v1/tasks/{id}/socket-tokens",
    summary: "Makes a token that opens this task's socket for 60 seconds, and does nothing else",
    status: 201,
    answer: z.object({
      token: z.string().describe("Offer it as the subprotocol bearer.TOKEN."),
      expiresAt: z.iso.datetime().describe("A socket that is open by then stays open."),
    }),
    async handle(request) {
      const { env, caller } = request;
      const task = unlessRefused(await retrying(() => taskIn(request).get(caller)));
      return mintSocketToken(caller, task.id, adminKeyOf(env));
    },
  });

  route(app, {
    on: "GET /v1/tasks/{id}/socket",
    summary: "Opens a WebSocket of a task's events. Offer the subprotocols troika and bearer.TOKEN",
    query: z.object({ after: seqSchema.default(0) }),
    status: 101,
    async handle(request) {
      const { c, caller, query } = request;
      const isUpgrade = c.req.header("upgrade")?.toLowerCase() === "websocket";
      if (!isUpgrade || !subprotocolsIn(c.req.raw.headers).includes(SUBPROTOCOL)) {
        reject(
          "invalid",
          `Open a WebSocket, with the subprotocols ${SUBPROTOCOL} and bearer.TOKEN.`,
        );
      }
      const subscriber = { caller: subscriberOf(caller), after: query.after };
      const headers = {
        upgrade: "websocket",
        [SUBSCRIBER]: encodeURIComponent(JSON.stringify(subscriber)),
      };
      const response = await taskIn(request).fetch(new Request("https://task/", { headers }));
      if (!response.webSocket) throw new Refused(await response.json());
      await watchSocket(request);
      return response;
    },
  });
}
