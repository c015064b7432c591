import { useEffect, useMemo } from "preact/hooks";
import { Feed } from "../../web/feed.ts";
import { useRedraw } from "../../web/use-redraw.ts";
import { type Result, type Sending, send, taskPath, urlOf } from "../api/client.ts";
import type { Summary } from "../api/shapes.ts";
import { type Resource, useResource } from "./use-resource.ts";

export interface LiveTask {
  summary: Resource<Summary>;
  feed: Feed;
  /** Posts to one of the task's routes, such as `cancel`. */
  post(route: string, sending?: Sending): Promise<Result<unknown>>;
}

/** The socket brings all news. This check only finds out a socket that has died in silence. */
const CHECK_MS = 15_000;

async function socketTokenFor(id: string): Promise<string | undefined> {
  const made = await send<{ token: string }>("POST", `${taskPath(id)}/socket-tokens`);
  return made.ok ? made.value.token : undefined;
}

export function useTask(id: string): LiveTask {
  const summary = useResource<Summary>(taskPath(id), CHECK_MS);
  const redraw = useRedraw();
  const feed = useMemo(() => new Feed(urlOf(taskPath(id)), () => socketTokenFor(id), redraw), [id]);

  useEffect(() => () => feed.close(), [feed]);
  useEffect(() => {
    if (summary.status === 404) feed.close();
    else if (summary.value) feed.expect(summary.value.seq);
  }, [feed, summary.value, summary.status]);
  useEffect(() => {
    if (summary.error || feed.seq > (summary.value?.seq ?? Infinity)) summary.reload();
  }, [feed.seq, summary.value]);
  useEffect(() => {
    if (feed.closings > 0) summary.reload();
  }, [feed.closings]);

  async function post(route: string, sending?: Sending): Promise<Result<unknown>> {
    const result = await send("POST", `${taskPath(id)}/${route}`, sending);
    summary.reload();
    return result;
  }
  return { summary, feed, post };
}
