import { useLayoutEffect } from "preact/hooks";
import { useRedraw } from "../../web/use-redraw.ts";
import { DRAFT_CHANGED, draftName, readDraft, writeDraft } from "../api/drafts.ts";
import { useMe } from "./use-me.ts";

/** Takes the new draft, or a function of the current one. `undefined` discards the draft. */
export type SetDraft<Draft> = (
  next: Draft | undefined | ((current: Draft | undefined) => Draft | undefined),
) => void;

/**
 * State, of any JSON, that is kept for the signed-in person under `key`. It outlasts a change of page,
 * a reload and an expired token, and is cleared when they sign out.
 */
export function useDraft<Draft = string>(key: string): [Draft | undefined, SetDraft<Draft>] {
  const name = draftName(useMe().id, key);
  const redraw = useRedraw();
  useLayoutEffect(() => {
    function onChange(event: Event): void {
      if ((event as CustomEvent).detail === name) redraw();
    }
    addEventListener(DRAFT_CHANGED, onChange);
    return () => removeEventListener(DRAFT_CHANGED, onChange);
  }, [name]);

  const setDraft: SetDraft<Draft> = (next) =>
    writeDraft(name, next instanceof Function ? next(readDraft<Draft>(name)) : next);
  return [readDraft<Draft>(name), setDraft];
}
