import { render } from "preact";
import { mountHost, TAG } from "./host.ts";
import { offerApi } from "./page-api.ts";
import { Session } from "./session.ts";
import { settingsOf } from "./settings.ts";
import { App } from "./ui/app.tsx";

const settings = settingsOf(document.currentScript as HTMLScriptElement);

function mount(): void {
  // A page that replaces its body may run the script again.
  if (document.querySelector(TAG)) return;
  const session = new Session(settings);
  session.start();
  render(<App session={session} />, mountHost(settings));
  offerApi(session);
}

if (document.body) mount();
else addEventListener("DOMContentLoaded", mount);
