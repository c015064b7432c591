import { useRef, useState } from "preact/hooks";
import type { Result } from "../api/client.ts";

export interface Action {
  isBusy: boolean;
  error?: string;
  /** Gives nothing if the work fails, or if earlier work is still under way. */
  run<Value>(work: () => Promise<Result<Value>> | Result<Value>): Promise<Value | undefined>;
  clear(): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  const isBusy = useRef(false);
  return {
    ...state,
    clear: () => setState({ isBusy: isBusy.current }),
    async run(work) {
      if (isBusy.current) return undefined;
      isBusy.current = true;
      setState({ isBusy: true });
      const result = await work();
      isBusy.current = false;
      setState({ isBusy: false, error: result.ok ? undefined : result.message });
      return result.ok ? result.value : undefined;
    },
  };
}
