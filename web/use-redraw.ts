import { useCallback, useState } from "preact/hooks";

/** Gives a function that draws the component again, for state that lives outside it. */
export function useRedraw(): () => void {
  const [, setDrawings] = useState(0);
  return useCallback(() => setDrawings((drawings) => drawings + 1), []);
}
