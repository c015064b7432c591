import { useCallback, useEffect } from "preact/hooks";
import { memo } from "../../src/util/memo.ts";
import { useRedraw } from "../../web/use-redraw.ts";
import type { Query } from "../api/client.ts";
import { Listing, type ListingName } from "../api/listing.ts";
import type { Summary } from "../api/shapes.ts";
import { useMe } from "./use-me.ts";
import type { Resource } from "./use-resource.ts";

export interface Pages extends Resource<Summary[]> {
  /** Adds the next page. It is absent after the last. */
  more?: () => void;
}

/** The latest listings are kept with their pages, so that Back finds a list as it was left. */
const listingOf = memo(6, (key) => {
  const { name, query } = JSON.parse(key);
  return new Listing(name, query);
});

/** A listing, of which every page that has been asked for is kept fresh. It is read only while `isWanted`. */
export function usePages(name: ListingName, query: Query, isWanted = true): Pages {
  const listing = listingOf(JSON.stringify({ reader: useMe().id, name, query }));
  const redraw = useRedraw();
  useEffect(() => {
    if (!isWanted) return undefined;
    listing.open(redraw);
    return () => listing.close();
  }, [listing, isWanted]);

  return {
    value: listing.items,
    error: listing.error,
    reload: useCallback(() => listing.reload(), [listing]),
    more: listing.hasMore ? () => listing.more() : undefined,
  };
}
