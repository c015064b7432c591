import { useEffect } from "preact/hooks";
import { useRedraw } from "../../web/use-redraw.ts";

const NAME = "troika.theme";
const SWITCHED = "troika:theme";

const system = matchMedia("(prefers-color-scheme: dark)");

export function restoreTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(NAME) ?? "";
}

/** Going back to the system's choice follows the system again. */
export function switchTheme(): void {
  const opposite = system.matches ? "light" : "dark";
  if (localStorage.getItem(NAME) === opposite) localStorage.removeItem(NAME);
  else localStorage.setItem(NAME, opposite);
  restoreTheme();
  dispatchEvent(new Event(SWITCHED));
}

/** Gives the theme in force, for what is painted on a canvas and so does not follow it unaided. */
export function useTheme(): string {
  const redraw = useRedraw();
  useEffect(() => {
    const aborter = new AbortController();
    addEventListener(SWITCHED, redraw, aborter);
    system.addEventListener("change", redraw, aborter);
    return () => aborter.abort();
  }, []);
  return localStorage.getItem(NAME) ?? (system.matches ? "dark" : "light");
}
