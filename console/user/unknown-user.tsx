import type { VNode } from "preact";
import { withQuery } from "../api/client.ts";
import type { Summary } from "../api/shapes.ts";
import { idBehind, userName } from "../format.ts";
import { useResource } from "../hooks/use-resource.ts";
import { link } from "../shell/route.ts";

function useTasksFoundBy(search: string): Summary[] {
  const path = withQuery("/v1/tasks", { search, limit: 50 });
  return useResource<{ tasks: Summary[] }>(path).value?.tasks ?? [];
}

/** Says that an id has left no trace, and offers the users who may have been meant. */
export function UnknownUser({ id }: { id: string }): VNode {
  const beginning = idBehind(id.trim());
  const lowered = beginning.toLowerCase();
  const alike = [...useTasksFoundBy(beginning), ...useTasksFoundBy(lowered)].filter(
    ({ user, contact }) => [user, contact].some((each) => each?.toLowerCase().startsWith(lowered)),
  );
  const contacts = new Map(alike.map(({ user, contact }) => [user, contact]));
  contacts.delete(id);
  return (
    <div class="warning stack tight">
      <p>
        <b>Nothing is known of this id.</b> It has no conversations, memory or spending today.
      </p>
      {contacts.size > 0 && <p>Did you mean one of these?</p>}
      {[...contacts].map(([user, contact]) => (
        <p key={user}>
          <a href={link("users", undefined, { id: user })}>
            <bdi>{userName(user)}</bdi>
          </a>{" "}
          <bdi>{contact}</bdi>
        </p>
      ))}
    </div>
  );
}
