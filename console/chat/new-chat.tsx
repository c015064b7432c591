import type { VNode } from "preact";
import type { Attachment } from "../../web/attach.ts";
import { type Result, send } from "../api/client.ts";
import type { AgentCard, Json, Summary } from "../api/shapes.ts";
import { useDraft } from "../hooks/use-draft.ts";
import { useMe } from "../hooks/use-me.ts";
import { amend, go, link, type Route } from "../shell/route.ts";
import { takesJson } from "../ui/json-input.ts";
import { Empty } from "../ui/states.tsx";
import { Composer } from "./composer.tsx";

export function NewChat({ agents, query }: { agents: AgentCard[]; query: Route["query"] }): VNode {
  const me = useMe();
  const [user = "", setUser] = useDraft("chat/as");
  const publicFirst = agents.toSorted((one, other) => Number(other.public) - Number(one.public));
  const agent = agents.find(({ name }) => name === query.agent) ?? publicFirst[0];
  if (!agent) return <Empty title="There are no agents">Add one to the config.</Empty>;
  const as = agent.public ? user.trim() : undefined;

  const start = async (
    input: Json,
    once: string,
    files?: Attachment[],
  ): Promise<Result<Summary>> => {
    const body = { agent: agent.name, input, files, metadata: as ? { actedBy: me.id } : undefined };
    // The same text is another message if it goes to another agent.
    const started = await send<Summary>("POST", "/v1/tasks", {
      body,
      as,
      once: `${once}/${agent.name}`,
    });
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
      <Composer
        key={agent.name}
        draftKey={takesJson(agent.input) ? `start/${agent.name}` : "start"}
        label="Message"
        placeholder={as ? `Message ${agent.name} as ${as}` : `Message ${agent.name}`}
        schema={agent.input}
        takesFocus
        takesFiles={agent.files}
        onSend={start}
      />
    </>
  );
}
