import { useLayoutEffect, useRef } from "preact/hooks";

/** Single-key shortcuts. Only Escape works while somebody types, and none under a dialog. */
export function useKeys(keys: Record<string, () => void>): void {
  const latest = useRef(keys);
  latest.current = keys;
  // A plain effect runs after the page is painted, and would miss a key pressed before then.
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const act = latest.current[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      // The editor is in a shadow tree, whose insides `target` would hide.
      const [target] = event.composedPath() as Element[];
      const isTyping = target?.matches("input, textarea, select, [contenteditable]");
      if ((isTyping && event.key !== "Escape") || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      act();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
