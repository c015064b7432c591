import { useEffect } from "preact/hooks";
import { useRedraw } from "../../web/use-redraw.ts";

/** Gives the time, and draws the component again every `everyMs`, unless that is `false`. */
export function useNow(everyMs: number | false): number {
  const redraw = useRedraw();
  useEffect(() => {
    const timer = everyMs ? setInterval(redraw, everyMs) : undefined;
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
