import { useEffect, useState } from "preact/hooks";
import { type Query, withQuery } from "../api/client.ts";

/** `#/page/id?query` */
export interface Route {
  page: string;
  id?: string;
  query: Record<string, string | undefined>;
}

export type PageProps = Route;

export const link = (page: string, id?: string, query: Query = {}): string =>
  withQuery(id ? `#/${page}/${id}` : `#/${page}`, query);

export const go = (href: string): void => location.assign(href);

/** Changes the address without a step in the history. */
export const amend = (href: string): void => location.replace(href);

function currentRoute(): Route {
  const [, page = "", id, query] = /^#\/([^/?]*)\/?([^?]+)?(.*)/.exec(location.hash) ?? [];
  return { page, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
