import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { userPath, withQuery } from "../api/client.ts";
import type { Amount, Summary, UserFact } from "../api/shapes.ts";
import { ago, count, dollars, plural } from "../format.ts";
import { useMe } from "../hooks/use-me.ts";
import { useResource } from "../hooks/use-resource.ts";
import { link } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { UserFacts } from "./facts.tsx";
import { UnknownUser } from "./unknown-user.tsx";
import { UserActions } from "./user-actions.tsx";

const POLL_MS = 10_000;

export function UserView({ id }: { id: string }): VNode {
  const user = useResource<{ blocked: boolean; today: Amount }>(userPath(id), POLL_MS);
  const chats = useResource<{ tasks: Summary[]; cursor: string | null }>(
    withQuery("/v1/tasks", { user: id, limit: 20 }),
    POLL_MS,
  );
  const [changes, setChanges] = useState(0);
  const memory = useResource<{ facts: UserFact[] }>(`${userPath(id)}/memory`);
  useEffect(memory.reload, [changes]);
  const isUnknown =
    chats.value?.tasks.length === 0 &&
    memory.value?.facts.length === 0 &&
    user.value?.today.modelCalls === 0;
  // A block of a contact stops only visitors, who would otherwise be back with their next thread.
  const contacts = id.startsWith("visitor:")
    ? [...new Set(chats.value?.tasks.flatMap(({ contact }) => contact ?? []))]
    : [];
  const isAdmin = useMe().role === "admin";
  function onChanged(): void {
    user.reload();
    chats.reload();
    setChanges((earlier) => earlier + 1);
  }
  return (
    <div class="page column">
      <h1>
        <bdi>{id}</bdi> {user.value?.blocked && <mark>blocked</mark>}
      </h1>
      {isUnknown && <UnknownUser id={id} />}
      <Loaded resource={user}>
        {({ blocked, today }) => (
          <section class="card stack">
            <p>
              <b>Today:</b> {plural(today.modelCalls, "model call")}, {count(today.tokens)} tokens,{" "}
              {dollars(today.costUsd)}
            </p>
            <UserFacts user={id} revision={changes} isOpen />
            {isAdmin && chats.value && (
              <UserActions {...{ id, contacts, isUnknown, onChanged }} isBlocked={blocked} />
            )}
          </section>
        )}
      </Loaded>
      <section class="card stack" aria-label="Conversations">
        <h2>Conversations</h2>
        <Loaded resource={chats}>
          {({ tasks }) =>
            tasks.length === 0
              ? "There are none."
              : tasks.map((task) => (
                  <div key={task.id} class="line">
                    <a class="grow" href={link("inbox", task.id)}>
                      <bdi>{task.title || task.agent}</bdi>
                    </a>
                    <Status status={task.status} />
                    <span class="quiet small">{ago(task.createdAt)}</span>
                  </div>
                ))
          }
        </Loaded>
        {chats.value?.cursor && <a href={link("tasks", undefined, { search: id })}>All of them</a>}
      </section>
    </div>
  );
}
