import { useEffect, useRef, useState } from "preact/hooks";
import { send } from "../api/client.ts";

export interface Resource<Value> {
  /** The last that arrived. It stays while a reload is under way, or has failed for now. */
  value?: Value;
  error?: string;
  /** The HTTP status of the error, if the server answered. */
  status?: number;
  reload(): void;
}

const LEAST_GAP_MS = 250;

/** What has been deleted, or may no longer be read, must not stay on screen. */
export const isGone = ({ status }: { status?: number }): boolean =>
  status === 403 || status === 404;

/** Gets a path, and again every `everyMs` while the tab is in view. Reloads never overlap. */
export function useResource<Value>(path: string, everyMs?: number): Resource<Value> {
  const [state, setState] = useState<Omit<Resource<Value>, "reload"> & { path?: string }>({});
  const reload = useRef(() => {});

  useEffect(() => {
    const aborter = new AbortController();
    const { signal } = aborter;
    let value: Value | undefined;
    let isBusy = false;
    let isWanted = false;

    async function load(): Promise<void> {
      isWanted = isBusy;
      if (isBusy || signal.aborted) return;
      isBusy = true;
      const result = await send<Value>("GET", path, { signal });
      if (signal.aborted) return;
      if (result.ok) value = result.value;
      else if (isGone(result)) value = undefined;
      setState({
        path,
        value,
        ...(!result.ok && { error: result.message, status: result.status }),
      });
      setTimeout(() => {
        isBusy = false;
        if (isWanted) load();
      }, LEAST_GAP_MS);
    }

    reload.current = load;
    load();
    const timer = everyMs && setInterval(() => document.hidden || load(), everyMs);
    return () => {
      aborter.abort();
      clearInterval(timer);
    };
  }, [path, everyMs]);

  return { ...(state.path === path && state), reload: () => reload.current() };
}
