import { z } from "zod";
import { named, nameSchema } from "../expr/checker.ts";
import { conditionSchema } from "../expr/rule.ts";
import { jsonObject, jsonValue } from "../expr/schema.ts";
import { LIMITS } from "../util/limits.ts";
import type { ToolKeys } from "./hooks.ts";
import { API_NAMES } from "./model/apis/index.ts";
import { stylingSchema } from "./styles.ts";
import type { Check } from "./tool/rules.ts";
import type { Tool } from "./tool/tool.ts";

const rateSchema = z.strictObject({
  concurrency: z.int().positive().optional(),
  perMinute: z.number().positive().optional(),
});
export type Rate = z.infer<typeof rateSchema>;

const attemptSeconds = z
  .number()
  .positive()
  .max(LIMITS.attemptMs / 1000);
const retries = z.int().min(0).max(100);
const usd = z.number().nonnegative();
export const headersSchema = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "not a header name"),
  z.string(),
);

export const dialectSchema = z.strictObject({
  maxTokensField: z.enum(["max_tokens", "max_completion_tokens"]),
  emptyContent: z.enum(["null", "text"]).describe("How a message with only calls is sent."),
  reasoning: z.enum(["own", "always", "turn", "never"]).describe("Which reasoning is sent back."),
  callIds: z.enum(["any", "mistral", "kimi"]),
  thoughtSignatures: z.boolean(),
  plainSchemas: z.boolean(),
  startsInThink: z.boolean(),
  streamUsage: z.boolean(),
  encryptedReasoning: z.boolean().describe("Whether Responses is asked for the model's reasoning."),
  cacheBreakpoints: z
    .boolean()
    .describe(
      "Whether Responses gets the instructions as a developer message with a cache breakpoint.",
    ),
  imageDetail: z.boolean().describe("Whether Chat Completions is asked for high detail."),
  pdfPart: z.enum(["file", "image_url"]).describe("How Chat Completions gets a PDF."),
});

const modelSchema = z.strictObject({
  baseUrl: z.string(),
  model: z.string(),
  apiKey: z.string().optional(),
  headers: headersSchema.default({}),
  api: z.enum(API_NAMES).optional().meta({
    default: "chat",
    description:
      "The API that it speaks. Without it, the host and the model may point to another than the default.",
  }),
  accepts: z
    .array(z.enum(["image", "pdf"]))
    .default([])
    .describe("The files that it can look at. Of others it gets the name."),
  contextTokens: z.int().positive().default(128_000),
  maxOutputTokens: z.int().positive().optional().meta({ default: LIMITS.outputTokens }),
  price: z
    .strictObject({
      input: usd,
      output: usd.default(0),
      cachedInput: usd.optional(),
      cacheWrite: usd.optional(),
    })
    .optional()
    .describe("USD per million tokens."),
  params: jsonObject.default({}),
  timeoutSeconds: attemptSeconds.default(120).describe("An attempt fails after this much silence."),
  retries: retries.default(3),
  fallback: z.string().optional(),
  rate: rateSchema.optional(),
  dialect: dialectSchema.partial().default({}),
});
export type Model = z.infer<typeof modelSchema>;

const routeSchema = z.strictObject({
  by: z.enum(["user", "task"]).default("user"),
  split: z.record(z.string(), z.number().nonnegative()),
  baseline: z
    .string()
    .optional()
    .describe("The model that statistics compare the others with. The default is the first."),
});

export const stubSchema = z
  .union(
    [
      z.strictObject({ result: jsonValue }),
      z.strictObject({ error: z.string() }),
      z.strictObject({
        calls: z.array(
          z.union([
            z.strictObject({ args: jsonObject, result: jsonValue }),
            z.strictObject({ args: jsonObject, error: z.string() }),
          ]),
        ),
      }),
    ],
    {
      error:
        "must be { result }, { error }, or { calls } in which each has args and a result or an error",
    },
  )
  .describe(
    "Answers in the tool's place. result and error are templates over args, and calls are taken as written.",
  );

/** Defaults are applied later, since a config entry may only override a tool written in code. */
export const toolSettingsSchema = (keys: ToolKeys) =>
  z
    .strictObject({
      description: z.string(),
      parameters: jsonObject,
      effect: z.enum(["read", "idempotent", "write"]),
      approval: z.enum(["staff", "user", "none"]),
      askWhen: z.string(),

      approvalMessage: z
        .string()
        .describe("What an approver is asked. A template over args and task.calls."),
      require: z.union([
        z.string(),
        z.array(
          z.union([conditionSchema, z.strictObject({ check: z.string() })], {
            error: "must be { rule, message } or { check }",
          }),
        ),
      ]),

      untrusted: z
        .boolean()
        .describe("Outsiders may have written its results, so those ground nothing."),
      permissions: z.array(z.string()),
      timeoutSeconds: attemptSeconds,
      retries,
      verify: z.string(),
      fallback: z.string(),
      callback: z.boolean(),
      callbackSeconds: z.number().positive(),
      result: jsonValue,
      show: jsonValue.describe(
        "The card that a user sees of a call. A template over args and result.",
      ),
      rate: rateSchema,
      stub: stubSchema,
      ...keys,
    })
    .partial();
export type ToolSettings = z.infer<ReturnType<typeof toolSettingsSchema>>;

const httpSchema = z.strictObject({
  method: z.enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]).default("POST"),
  url: z.string(),
  query: jsonObject
    .optional()
    .describe("Added to the URL. An argument that is missing is left out."),
  headers: headersSchema.default({}),
  body: jsonValue.optional().describe("With null, the request has no body."),
  ...stylingSchema.shape,
});
export type Http = z.infer<typeof httpSchema>;

const serverSchema = (keys: ToolKeys) =>
  z.strictObject({
    url: z.string(),
    headers: headersSchema.default({}),
    tools: z.record(
      z.string(),
      toolSettingsSchema(keys).omit({ callback: true, callbackSeconds: true }),
    ),
  });
export type Server = z.infer<ReturnType<typeof serverSchema>>;

const redactionSchema = z.union(
  [z.enum(["email", "card", "phone"]), z.strictObject({ pattern: z.string().min(1) })],
  { error: "must be email, card, phone or { pattern }" },
);
export type Redaction = z.infer<typeof redactionSchema>;

export const hostsSchema = z.array(
  z
    .string()
    .regex(
      /^(\*\.)?[^\s/*@]+$/,
      "must be a host such as shop.example or *.shop.example, with no https:// or path",
    ),
);

export const harnessSchema = (keys: ToolKeys) =>
  z.strictObject({
    system: z.string().optional().describe("Opens every agent's system message."),
    redact: z.array(redactionSchema).default([]),
    redactInput: z
      .array(redactionSchema)
      .default([])
      .describe("What is masked in users' messages."),
    hosts: hostsSchema.optional(),
    askTimeoutSeconds: z.number().positive().optional(),
    define: z
      .record(z.string(), z.string())
      .default({})
      .describe("Named expressions, for any tool's rules and templates."),
    models: named(modelSchema).prefault({}),
    routes: named(routeSchema).prefault({}),
    tools: named(toolSettingsSchema(keys).extend({ http: httpSchema.optional() })).prefault({}),
    groups: named(
      z.strictObject({
        description: z.string(),
        instructions: z
          .string()
          .optional()
          .describe("An agent is given these once it has opened the group."),
        tools: z.array(nameSchema),
      }),
    ).prefault({}),
    mcp: named(serverSchema(keys)).prefault({}),
  });
export type HarnessSettings = z.infer<ReturnType<typeof harnessSchema>>;

export interface HarnessConfig extends HarnessSettings {
  /** Everything that can be called, by name, wherever it was defined. */
  catalog: Record<string, Tool>;
  /** The rules that code brings, by name. */
  checks: Record<string, Check>;
}
