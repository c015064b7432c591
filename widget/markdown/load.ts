import { Retry } from "../timing.ts";
import type { Parse } from "./tree.ts";

/** Absent until the second script has arrived. Meanwhile a text is shown as it was written. */
export let parse: Parse | undefined;

let loading: Promise<void> | undefined;

/** Settles once the parser has arrived, however many tries that takes. */
export function loadParser(base: string): Promise<void> {
  loading ??= new Promise((resolve) => {
    const retry = new Retry(load);
    let failures = 0;
    async function load(): Promise<void> {
      // A browser remembers that a module failed to load, so each try has an address of its own.
      const query = failures > 0 ? `?try=${failures}` : "";
      try {
        ({ parse } = await import(`${base}widget-markdown.js${query}`));
        resolve();
      } catch {
        failures++;
        retry.later();
      }
    }
    load();
  });
  return loading;
}
