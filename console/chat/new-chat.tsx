import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Result, send } from "../api/client.ts";
import type { AgentCard, Json, Summary } from "../api/shapes.ts";
import { amend, go, link, type Route } from "../shell/route.ts";
import { Empty } from "../ui/states.tsx";
import { Composer } from "./composer.tsx";

export function NewChat({ agents, query }: { agents: AgentCard[]; query: Route["query"] }): VNode {
  const [user, setUser] = useState(query.as ?? "");
  const publicFirst = agents.toSorted((one, other) => Number(other.public) - Number(one.public));
  const agent = agents.find(({ name }) => name === query.agent) ?? publicFirst[0];
  if (!agent) return <Empty title="There are no agents">Add one to the config.</Empty>;
  const as = agent.public ? user.trim() : undefined;

  const start = async (input: Json): Promise<Result<Summary>> => {
    const body = { agent: agent.name, input };
    const started = await send<Summary>("POST", "/v1/tasks", { body, as });
    if (started.ok) go(link("chat", started.value.id));
    return started;
  };

  return (
    <>
      <div class="line chat-head">
        <label class="field grow">
          Agent
          <select
            value={agent.name}
            onChange={(event) =>
              amend(link("chat", undefined, { agent: event.currentTarget.value }))
            }
          >
            {publicFirst.map(({ name, kind }) => (
              <option key={name} value={name}>
                {kind === "graph" ? `${name} (graph)` : name}
              </option>
            ))}
          </select>
        </label>
        <label class="field grow">
          Act as user
          <input
            placeholder={agent.public ? "Yourself" : "Staff only"}
            autocapitalize="none"
            disabled={!agent.public}
            value={agent.public ? user : ""}
            onInput={(event) => setUser(event.currentTarget.value)}
          />
        </label>
      </div>
      <Empty title={`Try ${agent.name}`}>
        {agent.description ?? "Send it a message to start a task."}
      </Empty>
      <Composer key={agent.name} agent={agent.name} schema={agent.input} onSend={start} />
    </>
  );
}
