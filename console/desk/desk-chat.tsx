import type { ComponentChildren, VNode } from "preact";
import type { Summary } from "../api/shapes.ts";
import { actorOf, hasOpenGraph } from "../api/status.ts";
import { Conversation } from "../chat/conversation.tsx";
import { userName } from "../format.ts";
import { useMe } from "../hooks/use-me.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { link } from "../shell/route.ts";
import { Reach } from "../task/reach.tsx";
import { UserFacts } from "../user/facts.tsx";
import { Escalation } from "./escalation.tsx";
import { isEscalated, standingOf } from "./needs.ts";
import { StaffComposer } from "./staff-composer.tsx";
import { holderOf, TakeoverButton } from "./takeover.tsx";

interface Props {
  task: Summary;
  live: LiveTask;
  /** Further links for its head. */
  children?: ComponentChildren;
}

/** Somebody's conversation, in which staff take part as themselves. */
export function DeskChat({ task, live, children }: Props): VNode {
  const holder = holderOf(task, useMe());
  const actor = actorOf(task);
  const { events, isLoaded } = live.feed;
  return (
    <>
      <header class="line chat-head">
        <div class="grow">
          <h2 class="cut">
            <a href={link("users", undefined, { id: task.user })}>
              <bdi>{userName(task.user)}</bdi>
            </a>{" "}
            <Reach task={task} /> {task.forkedFrom && <mark>fork</mark>}
            {actor && <mark>acted by {actor}</mark>}
          </h2>
          <p class="quiet small" role="status">
            {standingOf(task, holder, hasOpenGraph(events))}
          </p>
        </div>
        {children}
        <a class="button" href={link("tasks", task.id)}>
          Inspect
        </a>
        <TakeoverButton task={task} live={live} />
      </header>
      <UserFacts user={task.user} revision={task.status} />
      <Conversation task={task} live={live} takesOver />
      {isLoaded && isEscalated(task) && <Escalation task={task} live={live} />}
      <StaffComposer task={task} live={live} />
    </>
  );
}
