import { render } from "preact";
import { takeKeyFromAddress } from "./api/session.ts";
import { App } from "./shell/app.tsx";
import { restoreTheme } from "./shell/theme.ts";
import { watchFocusMoves } from "./ui/focus.ts";

takeKeyFromAddress();
addEventListener("hashchange", takeKeyFromAddress);
restoreTheme();
watchFocusMoves();
render(<App />, document.body);
