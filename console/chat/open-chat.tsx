import type { VNode } from "preact";
import type { AgentCard, Summary } from "../api/shapes.ts";
import { actorOf, isWorking, mayBeCancelled } from "../api/status.ts";
import { DeskChat } from "../desk/desk-chat.tsx";
import { useMe } from "../hooks/use-me.ts";
import { type LiveTask, useTask } from "../hooks/use-task.ts";
import { link } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { CancelButton } from "./cancel-button.tsx";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.tsx";
import { StopButton } from "./stop-button.tsx";

/** Staff write on the user's side only of a fork, or of a chat that they began. In any other they are staff. */
export function OpenChat({ id, agents }: { id: string; agents: AgentCard[] }): VNode {
  const me = useMe();
  const live = useTask(id);
  const agent = agents.find(({ name }) => name === live.summary.value?.agent);
  const newChat = (
    <a class="button" href={link("chat", undefined, { agent: agent?.name ?? agents[0]?.name })}>
      New chat
    </a>
  );
  return (
    <>
      <Loaded resource={live.summary}>
        {(task) =>
          task.forkedFrom || [task.user, actorOf(task)].includes(me.id) ? (
            <OwnChat task={task} live={live} agent={agent} newChat={newChat} />
          ) : (
            <DeskChat task={task} live={live}>
              {newChat}
            </DeskChat>
          )
        }
      </Loaded>
      {live.summary.status === 404 && <div class="line">{newChat}</div>}
    </>
  );
}

interface Props {
  task: Summary;
  live: LiveTask;
  agent: AgentCard | undefined;
  newChat: VNode;
}

function OwnChat({ task, live, agent, newChat }: Props): VNode {
  const me = useMe();
  const as = actorOf(task) === me.id ? task.user : undefined;
  const isAsked = task.asks.some((ask) => ask.for === "user");
  return (
    <>
      <div class="line chat-head">
        <h1>{task.agent}</h1>
        <Status status={task.status} />
        <span class="grow cut">
          {as ? <mark>You are acting as {as}</mark> : <span class="quiet">as {me.id}</span>}
        </span>
        {mayBeCancelled(task, live.feed.events) && <CancelButton task={task} live={live} />}
        <a class="button" href={link("tasks", task.id)}>
          Inspect
        </a>
        {newChat}
      </div>
      <Conversation task={task} live={live} as={as} />
      <Composer
        draftKey={`message/${task.id}`}
        label="Message"
        placeholder={as ? `Message ${task.agent} as ${as}` : `Message ${task.agent}`}
        schema={isAsked ? undefined : agent?.input}
        takesFocus
        takesFiles={agent?.files}
        onSend={(input, once, files) => live.post("messages", { body: { input, files }, as, once })}
      >
        {isWorking(task) && <StopButton live={live} as={as} />}
      </Composer>
    </>
  );
}
