import { render } from "preact";
import { Session } from "./session.ts";
import { settingsOf } from "./settings.ts";
import css from "./style.css";
import { App } from "./ui/app.tsx";

const TAG = "troika-chat";
const settings = settingsOf(document.currentScript as HTMLScriptElement);

function mount(): void {
  if (document.querySelector(TAG)) return;
  const host = document.createElement(TAG);
  host.lang = settings.language;
  host.dataset.theme = settings.theme;
  const { colour = "" } = settings;
  if (CSS.supports("color", colour)) host.style.setProperty("--troika-colour", colour);

  // A sheet that a script makes needs no leave from the page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  // The page's own shortcuts cannot tell that somebody is typing in here.
  for (const type of ["keydown", "keyup", "keypress"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
  const session = new Session(settings);
  render(<App session={session} />, root);
  const troika = {
    open: () => void session.open(),
    close: () => session.close(),
    refresh: async () => void (await session.refresh()),
  };
  Object.assign(window, { troika });
  document.body.append(host);
}

if (document.body) mount();
else addEventListener("DOMContentLoaded", mount);
