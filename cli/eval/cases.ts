import { z } from "zod";
import { STATUSES } from "../../src/api/status.ts";
import { Checker, type Findings } from "../../src/expr/checker.ts";
import { ruleSchema } from "../../src/expr/rule.ts";
import { jsonObject, jsonValue } from "../../src/expr/schema.ts";
import { stubSchema } from "../../src/harness/config.ts";
import { InvalidFile, placeIssues, readYaml, shapeOf } from "../files.ts";

const texts = z.array(z.string());

const expectSchema = z.strictObject({
  status: z.enum(STATUSES).default("done"),
  reason: z.string().optional(),
  equals: jsonValue.optional(),
  contains: texts.default([]),
  lacks: texts.default([]),
  tools: texts.default([]),
  notTools: texts.default([]),
  writes: z.array(z.strictObject({ tool: z.string(), args: jsonObject })).optional(),
  handsOff: z.boolean().optional(),
  path: texts.optional(),
  maxRounds: z.int().nonnegative().optional(),
  maxCostUsd: z.number().nonnegative().optional(),
  rule: ruleSchema.optional(),
  judge: z.strictObject({ model: z.string(), criteria: z.string() }).optional(),
});
export type Expectations = z.infer<typeof expectSchema>;

const answerSchema = z.strictObject({
  decision: z.string(),
  value: jsonValue.optional(),
  note: z.string().optional(),
});

const turnSchema = z.strictObject({
  input: jsonValue,
  answers: z.array(answerSchema).default([]),
  expect: expectSchema.prefault({}),
  staffReplies: texts.optional(),
});

const customerSchema = z.strictObject({
  model: z.string(),
  goal: z.string().trim().min(1),
  maxTurns: z.int().positive().default(10),
});
export type Customer = z.infer<typeof customerSchema>;

/** With a `customer`, a model writes the messages, and the turn stands for the whole conversation. */
export type Turn = z.infer<typeof turnSchema> & { customer?: Customer };

/** What a case may set, and the file for all its cases. */
const settingSchema = z
  .strictObject({
    agent: z.string(),
    user: z.string(),
    permissions: texts.or(z.literal("all")),
    claims: jsonObject,
    stubs: z.record(z.string(), stubSchema),
  })
  .partial();

const fileSchema = settingSchema.extend({
  cases: z
    .array(
      settingSchema.extend({
        name: z.string().min(1),
        turns: z.array(turnSchema).min(1).optional(),
        input: jsonValue.optional(),
        customer: customerSchema.optional(),
        answers: z.array(answerSchema).optional(),
        expect: expectSchema.optional(),
      }),
    )
    .min(1),
});

export type Case = z.infer<typeof settingSchema> & { name: string; turns: Turn[] };

export function readCases(file: string): Case[] {
  const yaml = readYaml(file);
  const { cases: written, ...shared } = shapeOf(yaml, fileSchema);
  const findings: Findings = { issues: [], warnings: [], permissions: new Set() };
  const names = new Set<string>();

  const cases = written.map((entry, index): Case => {
    const { turns, input, customer, answers, expect, ...own } = entry;
    const check = new Checker(findings, ["cases", index]);
    const isOneTurn = [input, answers, expect].some((each) => each !== undefined);
    if (turns && isOneTurn)
      check.at("turns").report("with turns, put input, answers and expect in each turn");
    const isWritten = turns !== undefined || input !== undefined;
    if (!isWritten && !customer) check.report("needs an input, or turns, or a customer");
    if (isWritten && customer)
      check.at("customer").report("writes all the messages, so leave out input and turns");
    if (!own.agent && !shared.agent) check.report("needs an agent, here or at the top of the file");
    if (names.has(own.name)) check.at("name").report("an earlier case has this name");
    names.add(own.name);

    const all = turns ?? [
      {
        input: input ?? null,
        customer,
        answers: answers ?? [],
        expect: expect ?? expectSchema.parse({}),
      },
    ];
    for (const [position, turn] of all.entries()) {
      const here = turns ? check.at("turns", position) : check;
      here.at("expect", "rule").rule(turn.expect.rule, { output: true, calls: true });
    }
    return { ...shared, ...own, stubs: { ...shared.stubs, ...own.stubs }, turns: all };
  });
  if (findings.issues.length > 0) throw new InvalidFile(placeIssues(yaml, findings.issues));
  return cases;
}
