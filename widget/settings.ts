import { type Strings, stringsFor } from "./strings.ts";

/** What a page may set as `window.troikaSettings`, before the widget's script runs. */
interface PageSettings {
  /** Gives a fresh token of the signed-in user. Without it, the customer is a visitor. */
  getToken?(): Promise<string>;
  /** Gives the token of a Turnstile challenge, for a deployment that demands one of visitors. */
  getTurnstileToken?(): Promise<string>;
  strings?: Partial<Strings>;
}

export interface Settings extends Omit<PageSettings, "strings"> {
  /** The deployment's address, with a closing slash. */
  base: string;
  agent: string;
  language: string;
  colour?: string;
  theme: string;
  strings: Strings;
}

export function settingsOf(script: HTMLScriptElement): Settings {
  const page: PageSettings = Reflect.get(window, "troikaSettings") ?? {};
  const { agent, title, greeting, color, colour = color, theme = "light", lang } = script.dataset;
  if (!agent) throw new Error("Troika's widget needs data-agent on its script tag.");
  const language = lang || document.documentElement.lang || navigator.language;
  const strings = {
    ...stringsFor(language),
    ...(title && { title }),
    ...(greeting !== undefined && { greeting }),
    ...page.strings,
  };
  return { ...page, base: new URL(".", script.src).href, agent, language, colour, theme, strings };
}
