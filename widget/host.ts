import type { Settings } from "./settings.ts";
import css from "./style.css";

export const TAG = "troika-chat";

/** Puts the widget's element on the page, out of reach of its styles, and gives the place to draw in. */
export function mountHost({ language, theme, colour = "" }: Settings): HTMLElement {
  const frame = document.createElement("div");
  frame.className = "frame";
  frame.lang = language;
  frame.dataset.theme = theme;
  if (CSS.supports("color", colour)) frame.style.setProperty("--troika-colour", colour);
  // A popover is drawn in the top layer, where no `transform` of the page's can move it.
  frame.popover = "manual";

  const host = document.createElement(TAG);
  const root = host.attachShadow({ mode: "open" });
  // A sheet that a script makes needs no leave from the page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
  root.append(frame);
  // The page's own shortcuts cannot tell that somebody is typing in here.
  for (const type of ["keydown", "keyup", "keypress"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }

  // It stands beside the body, which some pages replace as they navigate, and comes back if it is removed.
  const observer = new MutationObserver(attach);
  function attach(): void {
    const { documentElement } = document;
    if (host.isConnected || !documentElement) return;
    documentElement.append(host);
    frame.showPopover?.();
    for (const parent of [document, documentElement]) observer.observe(parent, { childList: true });
  }
  attach();
  return frame;
}
