import { useMemo, useState } from "preact/hooks";
import { type Query, send, withQuery } from "../api/client.ts";
import { useAction } from "./use-action.ts";
import { type Resource, useResource } from "./use-resource.ts";

export interface Pages<Item> extends Resource<Item[]> {
  /** Absent after the last page. */
  more?: () => void;
}

const POLL_MS = 3000;

/** A listing. Its first page is kept fresh until a second is asked for; `reload` goes back to it. */
export function usePages<Item>(name: "tasks" | "asks", query: Query): Pages<Item> {
  type Page = Record<typeof name, Item[]> & { cursor: string | null };
  const path = withQuery(`/v1/${name}`, query);
  const [held, setHeld] = useState<{ path: string; pages: Page[] }>();
  const first = useResource<Page>(path, POLL_MS);
  const action = useAction();
  const pages = useMemo(
    () => (held?.path === path ? held.pages : first.value && [first.value]),
    [held, path, first.value],
  );
  const value = useMemo(() => pages?.flatMap((page) => page[name]), [pages, name]);
  const cursor = pages?.at(-1)?.cursor;

  async function more(): Promise<void> {
    const nextPath = withQuery(`/v1/${name}`, { ...query, cursor });
    const next = await action.run(() => send<Page>("GET", nextPath));
    if (next && pages) setHeld({ path, pages: [...pages, next] });
  }

  function reload(): void {
    setHeld(undefined);
    action.clear();
    first.reload();
  }

  return { value, error: action.error ?? first.error, reload, more: cursor ? more : undefined };
}
