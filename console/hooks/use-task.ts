import { useEffect, useMemo, useState } from "preact/hooks";
import { taskPath } from "../api/client.ts";
import { Feed } from "../api/feed.ts";
import type { Summary } from "../api/shapes.ts";
import { type Resource, useResource } from "./use-resource.ts";

const POLL_MS = 2000;
/** Events that come within this time are drawn together. */
const DRAW_MS = 40;

/** A task, live. Its stream ends when it rests, so a poll finds out when it moves again. */
export function useTask(id: string): { summary: Resource<Summary>; feed: Feed } {
  const summary = useResource<Summary>(taskPath(id), POLL_MS);
  const [, setDrawings] = useState(0);
  const feed = useMemo(() => {
    let isDue = false;
    const draw = (): void => {
      isDue = false;
      setDrawings((drawings) => drawings + 1);
    };
    return new Feed(id, () => {
      if (!isDue) setTimeout(draw, DRAW_MS);
      isDue = true;
    });
  }, [id]);

  useEffect(() => () => feed.close(), [feed]);
  useEffect(() => {
    if (summary.value) feed.follow(summary.value);
  }, [feed, summary.value]);
  useEffect(() => {
    if (summary.value && feed.seq > summary.value.seq) summary.reload();
  }, [feed.seq]);

  return { summary: { ...summary, error: summary.error ?? feed.error }, feed };
}
