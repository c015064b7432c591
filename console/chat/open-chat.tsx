import type { VNode } from "preact";
import { type Result, type Sending, send, taskPath } from "../api/client.ts";
import { isWorking } from "../api/feed.ts";
import type { AgentCard, Me } from "../api/shapes.ts";
import { useTask } from "../hooks/use-task.ts";
import { link } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.tsx";

export function OpenChat({ id, agents, me }: { id: string; agents: AgentCard[]; me: Me }): VNode {
  const { summary, feed } = useTask(id);

  async function post(action: string, sending?: Sending): Promise<Result<unknown>> {
    const result = await send("POST", `${taskPath(id)}/${action}`, sending);
    summary.reload();
    return result;
  }

  return (
    <Loaded resource={summary}>
      {(task) => {
        const agent = agents.find(({ name }) => name === task.agent);
        // Only staff can reach a fork or an agent that is not public, and nobody can act as the admin.
        const isUsers = agent?.public && !task.forkedFrom && ![me.id, "admin"].includes(task.user);
        const as = isUsers ? task.user : undefined;
        const isOpen = isWorking(task) || task.status === "waiting";
        const isAsked = task.asks.some((ask) => ask.for === "user");
        return (
          <>
            <div class="line chat-head">
              <h1>{task.agent}</h1>
              <Status status={task.status} />
              <span class="quiet grow cut">as {as ?? me.id}</span>
              <a class="button" href={link("tasks", id)}>
                Inspect
              </a>
              <a class="button" href={link("chat", undefined, { agent: task.agent, as })}>
                New chat
              </a>
            </div>
            <Conversation task={task} feed={feed} onAnswered={summary.reload} />
            <Composer
              agent={task.agent}
              schema={isAsked ? undefined : agent?.input}
              onSend={(input) => post("messages", { body: { input }, as })}
              onStop={isOpen ? () => post("cancel") : undefined}
            />
          </>
        );
      }}
    </Loaded>
  );
}
