import { useCallback } from "preact/hooks";
import type { Query } from "../api/client.ts";
import { hasWorkFor } from "../ask/teams.ts";
import { useMe } from "../hooks/use-me.ts";
import { type Pages, usePages } from "../hooks/use-pages.ts";

/** The Inbox, with the work of the reader's teams first. That is listed apart, since it may be on any page of the whole. */
export function useInbox(query: Query): Pages {
  const me = useMe();
  const hasTeams = me.teams.length > 0;
  const all = usePages("inbox", query);
  const ours = usePages("inbox", { ...query, team: me.teams.join(",") }, hasTeams);
  const reload = useCallback(() => {
    all.reload();
    ours.reload();
  }, [all.reload, ours.reload]);
  if (!hasTeams) return all;

  const first = new Set(ours.value?.map(({ id }) => id));
  const rest = all.value?.filter(({ id }) => !first.has(id));
  // Nothing is shown until both have come, so that the rows do not jump.
  const tasks = ours.value && rest && [...ours.value, ...rest];
  return {
    // Either listing may be the first to tell of a task.
    value: tasks?.sort((one, other) => Number(hasWorkFor(me, other)) - Number(hasWorkFor(me, one))),
    error: all.error ?? ours.error,
    reload,
    more: ours.more ?? all.more,
  };
}
