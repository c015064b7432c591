import { useEffect, useState } from "preact/hooks";

const READING_MS = 800;

/**
 * Whether buttons that appeared when `key` last changed may take a click yet. An earlier click was meant
 * for whatever stood there before, as the second half of a double click is.
 */
export function useReadingTime(key?: string): boolean {
  const [passed, setPassed] = useState<{ key?: string }>();
  useEffect(() => {
    const timer = setTimeout(() => setPassed({ key }), READING_MS);
    return () => {
      clearTimeout(timer);
      setPassed(undefined);
    };
  }, [key]);
  return passed !== undefined && passed.key === key;
}
