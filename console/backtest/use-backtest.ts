import { useEffect, useRef, useState } from "preact/hooks";

import { parseYaml } from "../../src/config/read.ts";
import { runBacktest } from "../../src/features/backtest/report.ts";
import { send, withQuery } from "../api/client.ts";
import type { BacktestPage, BacktestReport } from "../api/shapes.ts";
import { startOfPeriod } from "../stats/period.ts";

export const DAYS = 30;

export type Progress =
  | { is: "running" | "stopped"; tasks: number }
  | { is: "failed"; message: string }
  | { is: "done"; report: BacktestReport };

interface Backtest {
  progress: Progress;
  /** Begins anew. `sum` is an expression for the worth of a call. */
  start(sum: string): void;
  stop(): void;
}

/** Tries a config on the recent tasks, from when it is first drawn until it is stopped or taken away. */
export function useBacktest(yaml: string, firstSum: string): Backtest {
  const [progress, setProgress] = useState<Progress>({ is: "running", tasks: 0 });
  const aborter = useRef<AbortController>(undefined);

  async function start(sum: string): Promise<void> {
    aborter.current?.abort();
    aborter.current = new AbortController();
    const { signal } = aborter.current;
    function show(next: Progress): void {
      if (!signal.aborted) setProgress(next);
    }
    show({ is: "running", tasks: 0 });
    const config = parseYaml(yaml);
    if (!config.ok) return show({ is: "failed", message: config.message });
    try {
      const body = { config: config.value, sum: sum.trim() || undefined };
      const from = startOfPeriod(DAYS, Date.now());
      const report = await runBacktest(
        async (cursor) => {
          const path = withQuery("/v1/backtests", { from, cursor });
          const page = await send<BacktestPage>("POST", path, { body, signal });
          if (!page.ok) throw new Error(page.message);
          return page.value;
        },
        (tasks) => show({ is: "running", tasks }),
      );
      show({ is: "done", report });
    } catch (thrown) {
      show({ is: "failed", message: (thrown as Error).message });
    }
  }

  function stop(): void {
    aborter.current?.abort();
    setProgress((now) => (now.is === "running" ? { ...now, is: "stopped" } : now));
  }

  useEffect(() => {
    start(firstSum);
    return () => aborter.current?.abort();
  }, [yaml]);
  return { progress, start, stop };
}
