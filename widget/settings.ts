import type { Json } from "../src/util/json.ts";
import { type Strings, stringsFor } from "./strings.ts";

export type PageTool = (args: Json) => unknown;

type Awaitable<Value> = Value | Promise<Value>;

/** What a page may set as `window.troikaSettings`, before the widget's script runs. */
interface PageSettings {
  /** Gives a token of the signed-in user, or nothing for a visitor. */
  getToken?(): Awaitable<string | null | undefined>;
  /** Opens the page's own sign-in. With it, a customer who must sign in gets a button for that. */
  onSignIn?(): unknown;
  /** Gives the token of a Turnstile challenge, for a deployment that demands one of visitors. */
  getTurnstileToken?(): Awaitable<string>;
  /** Gives JSON that goes to the agent with each message. */
  getContext?(): unknown;
  /** The page's side of the tools that have `client: true`, by name. */
  tools?: Record<string, PageTool>;
  strings?: Partial<Strings>;
  /** Words for the names of tools and fields, in confirmations, cards and forms. */
  labels?: Record<string, string>;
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
