import { z } from "zod";
import { extend } from "../../expr/expression.ts";
import type { Model, Server } from "../../harness/config.ts";
import { faultIn } from "../../harness/model/attempt.ts";
import { embed } from "../../harness/model/embed.ts";
import { type Endpoint, endpointOf, type Surroundings } from "../../harness/model/endpoint.ts";
import { exchange, type Network } from "../../harness/model/exchange.ts";
import { isContentRefused } from "../../harness/model/faults.ts";
import type { Message, Prompt, Reply, ToolOffer } from "../../harness/model/prompt.ts";
import { usualOutputTokens } from "../../harness/model/thinking.ts";
import { redactText } from "../../harness/redact.ts";
import type { Env } from "../../harness/run-context.ts";
import { secretsOf, secretsOfModel } from "../../harness/secrets.ts";
import type { Signing, Unsigned } from "../../harness/signing.ts";
import { signed } from "../../harness/signing.ts";
import { listTools } from "../../harness/tool/mcp-client.ts";
import { closeSession, type Session } from "../../harness/tool/mcp-session.ts";
import { watched } from "../../harness/transport.ts";
import { messageOf } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { clip } from "../../util/text.ts";
import type { Advice } from "./advice.ts";
import { adviceForModel, adviceForServer, unsetSetting } from "./advice.ts";
import type { Listings } from "./offers.ts";

export const findingSchema = z.object({
  subject: z.string().describe("Its place in the config, such as models.main."),
  check: z.string().describe("What was tried."),
  ok: z.boolean(),
  durationMs: z.number(),
  detail: z.string().describe("What was found, or the provider's own words."),
  advice: z.string().optional().describe("The setting to change, and how."),
});
export type Finding = z.infer<typeof findingSchema>;

/**
 * A probe reaches the outside world only through this. It runs in no task, so no budget applies.
 */
export interface Probing {
  context: Surroundings;
  io: Network & { env: Env };
  /** How long a provider may stay silent. */
  timeoutSeconds: number;
}

/** A check that did not pass. Its `cause` is the provider's error, if there was one. */
class Failed extends Error {
  advice: Advice | undefined;

  constructor(message: string, { cause, advice }: { cause?: unknown; advice?: Advice } = {}) {
    super(message, { cause });
    this.advice = advice;
  }
}

/** One entry of the config, and what its checks have found so far. */
class Examination {
  readonly findings: Finding[] = [];
  readonly #subject: string;
  readonly #probing: Probing;
  readonly #secrets: string[];
  readonly #advise: (thrown: unknown) => Advice;

  constructor(
    subject: string,
    probing: Probing,
    secrets: string[],
    advise: (thrown: unknown) => Advice,
  ) {
    this.#subject = subject;
    this.#probing = probing;
    this.#secrets = secrets;
    this.#advise = advise;
  }

  /** Times one check, which returns what it found or throws. Returns whether it passed. */
  async check(check: string, action: () => Promise<string>): Promise<boolean> {
    const { clock } = this.#probing.io;
    const startedAt = clock.now();
    const { detail, advice } = await action().then(
      (detail) => ({ detail, advice: undefined }),
      (thrown) => ({
        detail: messageOf(thrown),
        advice: (thrown instanceof Failed && thrown.advice) || this.#advise(thrown),
      }),
    );
    this.findings.push({
      subject: this.#subject,
      check,
      ok: !advice,
      durationMs: clock.now() - startedAt,
      detail: clip(redactText(detail, this.#secrets), LIMITS.quoteBytes),
      advice: advice && `${advice.subject ?? this.#subject}.${advice.setting}: ${advice.text}`,
    });
    return !advice;
  }
}

const ORDER_STATUS: ToolOffer = {
  name: "order_status",
  description: "Gives the status of an order.",
  parameters: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
};

const CALLS_NO_TOOL: Advice = {
  setting: "model",
  text: "Choose a model that can call tools. llama.cpp also needs --jinja, and a chat template that has tools.",
};

const adviceForTools = (agent: string): Advice => ({
  subject: `agents.${agent}`,
  setting: "tools",
  text: "Give the tool that was refused simpler parameters, or list fewer tools. The model's dialect.plainSchemas may also help.",
});

/**
 * Asks for a streamed answer, then for a tool call, then for a reply to a made-up result. Last, it
 * offers the tools of each agent in `offers`, since one schema that is refused stops the whole agent.
 */
export async function probeModel(
  name: string,
  model: Model,
  probing: Probing,
  offers: Record<string, ToolOffer[]> | undefined,
): Promise<Finding[]> {
  const endpoint = endpointOf(model, probing.context, probing.io.env);
  const exam = examinationOf(name, model, probing);
  const ask = async (messages: Message[], tools: ToolOffer[]): Promise<Reply> => {
    if (!endpoint.ok) throw new Error(endpoint.message);
    return askOnce({ system: "Be brief.", messages, tools }, model, endpoint.value, probing);
  };

  const answers = await exam.check("streamed answer", async () => {
    await ask([{ role: "user", content: "Say OK." }], []);
    return endpoint.ok ? `${endpoint.value.model}, with api: ${endpoint.value.api}` : "";
  });
  if (!answers || !offers) return exam.findings;

  const callsTools = await exam.check("tool call", async () => {
    const question: Message = { role: "user", content: "Use your tool to look up order A-1001." };
    const reply = await ask([question], [ORDER_STATUS]);
    if (reply.calls.length === 0 || reply.calls.some((call) => call.broken)) {
      const said =
        reply.calls[0]?.broken ?? `It called no tool, and said: ${clip(reply.text, 200)}`;
      throw new Failed(said, { advice: CALLS_NO_TOOL });
    }
    // Many providers take a first request, and refuse the reasoning or the ids that come back.
    const calls = reply.calls.map(({ args, ...call }) => ({
      ...call,
      arguments: JSON.stringify(args),
    }));
    const called: Message = { role: "assistant", content: reply.text, calls, native: reply.native };
    const results = calls.map((): Message => ({ role: "tool", content: "It has shipped." }));
    await ask([question, called, ...results], [ORDER_STATUS]);
    return "It made the call, and took the result.";
  });
  if (!callsTools) return exam.findings;

  for (const [agent, tools] of Object.entries(offers)) {
    await exam.check(`tools of ${agent}`, async () => {
      await ask([{ role: "user", content: "Say OK." }], tools).catch((thrown: Failed) => {
        if (isContentRefused(thrown.cause)) thrown.advice = adviceForTools(agent);
        throw thrown;
      });
      return `It accepts ${tools.map((tool) => tool.name).join(", ")}.`;
    });
  }
  return exam.findings;
}

export async function probeEmbedding(
  name: string,
  model: Model,
  probing: Probing,
): Promise<Finding[]> {
  const { context, io, timeoutSeconds } = probing;
  const exam = examinationOf(name, model, probing);
  await exam.check("embedding", async () => {
    const { vectors } = await embed({ ...model, timeoutSeconds }, ["Hello."], context, io);
    return `${vectors[0]?.length} dimensions`;
  });
  return exam.findings;
}

/** Adds a server's tools to `listings`, in a session that is closed again. */
export async function probeServer(
  name: string,
  server: Server,
  probing: Probing,
  signing: Signing | Unsigned,
  listings: Listings,
): Promise<Finding[]> {
  const { context, io, timeoutSeconds } = probing;
  const { scope = {}, secrets: tokens = [] } = "problem" in signing ? {} : signing;
  const secrets = [...secretsOf(io.env, server), ...tokens];
  const advise = (thrown: unknown): Advice =>
    ("problem" in signing
      ? { setting: "headers", text: "Check the credentials that they name." }
      : undefined) ??
    unsetSetting(server, ["url", "headers"], extend(context.scope, scope), io.env) ??
    adviceForServer(server, thrown);
  const exam = new Examination(`mcp.${name}`, probing, secrets, advise);

  await exam.check("list of tools", () =>
    watched(io, timeoutSeconds, async ({ signal }) => {
      const sessions = new Map<string, Session>();
      const link = { context, io: { ...io, sessions }, signal, signing: signed(signing) };
      const listed = await listTools(name, server, link);
      listings.set(name, listed);
      const offered = Object.keys(listed);
      for (const session of sessions.values()) {
        await closeSession(server, link, session).catch(() => {});
      }
      const missing = Object.keys(server.tools).filter((tool) => !offered.includes(tool));
      if (missing.length === 0) return offered.join(", ");
      const advice = { setting: "tools", text: "List only tools that it has, by its own names." };
      throw new Failed(`It has no tool named ${missing.join(", ")}.`, { advice });
    }),
  );
  return exam.findings;
}

function examinationOf(name: string, model: Model, probing: Probing): Examination {
  const { context, io } = probing;
  const secrets = secretsOfModel(io.env, model);
  const advise = (thrown: unknown): Advice =>
    unsetSetting(model, ["baseUrl", "model", "apiKey", "headers"], context.scope, io.env) ??
    adviceForModel(model, thrown);
  return new Examination(`models.${name}`, probing, secrets, advise);
}

async function askOnce(
  prompt: Prompt,
  model: Model,
  endpoint: Endpoint,
  { io, timeoutSeconds }: Probing,
): Promise<Reply> {
  const outputTokens = usualOutputTokens(model);
  const asking = { model: { ...model, timeoutSeconds }, endpoint, outputTokens, show() {} };
  const exchanged = await exchange({ ...asking, prompt: { ...prompt, isOneOff: true } }, io);
  const fault = faultIn(exchanged, outputTokens, io.clock.now());
  if (fault) throw new Failed(fault.message, { cause: exchanged.thrown });
  return exchanged.reply;
}
