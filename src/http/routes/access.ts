import { z } from "zod";
import { retrying } from "../../durable/stubs.ts";
import { jsonValue } from "../../expr/schema.ts";
import { isStaff } from "../../task/access.ts";
import { staffSpeaker } from "../../task/commands/speaker.ts";
import { iso } from "../../util/time.ts";
import { type App, route } from "../api.ts";
import { addToAudit } from "../audit.ts";
import { grantSchema, mintToken } from "../auth.ts";
import { reject, unlessRefused } from "../errors.ts";
import { taskIn } from "../tasks.ts";

/** The ways in besides the admin key: tokens, and signed callbacks. */
export function accessRoutes(app: App): void {
  route(app, {
    on: "POST /v1/tokens",
    summary: "Makes a token for a user or a member of staff",
    role: "admin",
    body: grantSchema,
    status: 201,
    answer: z.object({ token: z.string(), expiresAt: z.iso.datetime() }),
    async handle(request) {
      const { user, role, teams } = request.body;
      if (teams?.length && role !== "staff")
        reject("invalid", "Only a token for staff may have teams.");
      const issuedAt = await addToAudit(request, "token.minted", { user, role, teams });
      // An admin who has signed in must not be able to make access that outlasts their own.
      const left = Math.floor(((request.caller.expiresAt ?? Infinity) - Date.now()) / 1000);
      return mintToken(
        request.env,
        { ...request.body, ttlSeconds: Math.min(request.body.ttlSeconds, left) },
        issuedAt,
      );
    },
  });

  route(app, {
    on: "GET /v1/me",
    summary: "Says who the caller is",
    answer: z.object({
      id: z.string(),
      role: z.enum(["admin", "staff", "user"]),
      name: z.string().optional(),
      teams: z.array(z.string()),
      permissions: z.array(z.string()).or(z.literal("all")),
      expiresAt: z.iso.datetime().optional(),
    }),
    handle: async ({ caller }) => ({
      id: caller.id,
      role: caller.role,
      name: isStaff(caller) ? staffSpeaker(caller).name : undefined,
      teams: caller.teams ?? [],
      permissions: caller.permissions,
      expiresAt: caller.expiresAt ? iso(caller.expiresAt) : undefined,
    }),
  });

  route(app, {
    on: "POST /callbacks/{id}/{callId}/{signature}",
    summary: "Settles a tool call. The URL is the one that the call carried as Troika-Callback",
    body: z
      .object({ result: jsonValue.optional(), error: jsonValue.optional() })
      .refine((body) => "result" in body || body.error, "give a result or an error"),
    answer: z.object({
      settled: z.boolean().describe("False if the call was settled already."),
    }),
    async handle(request) {
      unlessRefused(await request.deployment.refuseWhileLoading(request.env));
      const { callId = "", signature = "" } = request.params;
      return retrying(() => taskIn(request).callBack({ callId, signature, body: request.body }));
    },
  });
}
