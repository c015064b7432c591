// The same loop in two other runtimes, in Node, each with its defaults and without streaming.
import { join } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { BaseLanguageModel } from "@langchain/core/language_models/base";
import { tool as langChainTool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, jsonSchema, stepCountIs } from "ai";
import { TOOL } from "./provider.ts";

// It would try to download a tokenizer.
BaseLanguageModel.prototype.getNumTokens = async (text) => Math.ceil(text.length / 4);

const { name, description, parameters } = TOOL;
const look = (origin) => async (args) =>
  (await fetch(`${origin}/tool`, { method: "POST", body: JSON.stringify(args) })).text();

export function aiSdk({ origin }) {
  const model = createOpenAICompatible({ name: "loopback", baseURL: origin })("m");
  const tools = {
    [name]: { description, inputSchema: jsonSchema(parameters), execute: look(origin) },
  };
  return async (prompt) =>
    (await generateText({ model, tools, prompt, stopWhen: stepCountIs(1000) })).text;
}

/** Its checkpoints go to `folder`. */
export function langGraph({ origin }, folder) {
  const agent = createReactAgent({
    llm: new ChatOpenAI({ model: "m", apiKey: "none", configuration: { baseURL: origin } }),
    tools: [langChainTool(look(origin), { name, description, schema: parameters })],
    checkpointSaver: SqliteSaver.fromConnString(join(folder, "checkpoints.db")),
  });
  return async (content) => {
    const settings = { configurable: { thread_id: crypto.randomUUID() }, recursionLimit: 2000 };
    return (await agent.invoke({ messages: [{ role: "user", content }] }, settings)).messages.at(-1)
      .content;
  };
}
