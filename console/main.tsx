import { render } from "preact";
import { takeKeyFromAddress } from "./api/session.ts";
import { App } from "./shell/app.tsx";
import { restoreTheme } from "./shell/theme.ts";

takeKeyFromAddress();
addEventListener("hashchange", takeKeyFromAddress);
restoreTheme();
render(<App />, document.body);
