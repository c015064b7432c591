import { useRef, useState } from "preact/hooks";
import type { Result } from "../api/client.ts";

type Work<Value> = () => Promise<Result<Value>> | Result<Value>;

export interface Action {
  isBusy: boolean;
  error?: string;
  /** Gives nothing if the work fails, or if earlier work is still under way. */
  run<Value>(work: Work<Value>): Promise<Value | undefined>;
  /** Does as `run`, for work whose value does not matter. */
  succeeds(work: Work<unknown>): Promise<boolean>;
  clear(): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  const isBusy = useRef(false);

  async function attempt<Value>(work: Work<Value>): Promise<{ value: Value } | undefined> {
    if (isBusy.current) return undefined;
    isBusy.current = true;
    setState({ isBusy: true });
    const result = await work();
    isBusy.current = false;
    setState({ isBusy: false, error: result.ok ? undefined : result.message });
    return result.ok ? result : undefined;
  }

  return {
    ...state,
    clear: () => setState({ isBusy: isBusy.current }),
    run: async (work) => (await attempt(work))?.value,
    succeeds: async (work) => (await attempt(work)) !== undefined,
  };
}
