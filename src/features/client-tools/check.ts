import type { Config } from "../../config/schema.ts";
import type { Checker } from "../../expr/checker.ts";
import type { Names } from "../../harness/check.ts";
import { pathOfTool } from "../../harness/tool/tool.ts";

const NEVER_RETRIED = "a tool in the browser is asked once, so this would do nothing";

const CONFLICTS = {
  http: "a tool has either http or client: true",
  callback: "a tool in the browser answers its ask, and gets no callback",
  callbackSeconds: "a tool in the browser has timeoutSeconds",
  retries: NEVER_RETRIED,
  fallback: NEVER_RETRIED,
} as const;

export function checkClientTools({ tools, catalog }: Config, _names: Names, check: Checker): void {
  for (const [name, tool] of Object.entries(catalog)) {
    const here = check.at(...pathOfTool(name, tool));
    const written = tools[name];
    if (tool.client && !written?.client)
      here.at("client").report("only an entry of tools may have this");
    for (const [key, problem] of tool.client ? Object.entries(CONFLICTS) : []) {
      if (written && key in written) here.at(key).report(problem);
    }
    for (const key of tool.client ? [] : (["verify", "fallback"] as const)) {
      if (catalog[tool[key] ?? ""]?.client)
        here
          .at(key)
          .report(
            "a tool in the browser cannot speak for a service, since its user can make it say anything",
          );
    }
  }
}
