// The same loop in Cloudflare's Think, with its defaults but for the number of steps and its own workspace tools.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Think } from "@cloudflare/think";
import { getAgentByName } from "agents";
import { jsonSchema } from "ai";

export class Clerk extends Think {
  maxSteps = 1000;

  getModel() {
    return createOpenAICompatible({ name: "loopback", baseURL: this.job.origin })("m");
  }

  getTools() {
    const { name, description, parameters } = this.job.tool;
    const execute = async (args) =>
      (
        await fetch(`${this.job.origin}/tool`, { method: "POST", body: JSON.stringify(args) })
      ).text();
    return { [name]: { description, inputSchema: jsonSchema(parameters), execute } };
  }

  beforeTurn() {
    return { activeTools: [this.job.tool.name] };
  }

  async run(job) {
    this.job = job;
    await this.saveMessages([
      { id: crypto.randomUUID(), role: "user", parts: [{ type: "text", text: job.input }] },
    ]);
    return this.messages.at(-1).parts.findLast(({ type }) => type === "text")?.text;
  }
}

export default {
  async fetch(request, env) {
    const clerk = await getAgentByName(env.CLERK, crypto.randomUUID());
    return Response.json(await clerk.run(await request.json()));
  },
};
