import { FORMAT, type Store } from "../store.ts";
import { toFormat2 } from "./format-2.ts";
import { toFormat3 } from "./format-3.ts";

/**
 * Each step upgrades a task's tables by one format, and is keyed by the format that it leads to.
 */
const STEPS: Record<number, (store: Store, now: number) => void> = { 2: toFormat2, 3: toFormat3 };

/** Brings a stored task to the present format. It is one transaction, so a crash leaves the old one. */
export function migrate(store: Store, now: number): void {
  const stored = store.meta("format") ?? 0;
  if (stored === FORMAT) return;
  store.storage.transaction(() => {
    for (let format = stored; format !== FORMAT; format++) {
      const step = STEPS[format + 1];
      if (!step)
        throw new Error(
          `This task is stored in format ${stored}, and this release reads ${FORMAT}.`,
        );
      step(store, now);
    }
    store.setMeta("format", FORMAT);
  });
}
