import type { VNode } from "preact";
import { Editor } from "../config/editor.tsx";
import { History } from "../config/history.tsx";
import { useMe } from "../hooks/use-me.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const config: Page = { name: "config", title: "Config", View: Config };

const POLL_MS = 15_000;

function Config(): VNode {
  const current = useResource<{ version: string; yaml: string }>("/v1/config?yaml=true", POLL_MS);
  const mayChange = useMe().role === "admin";
  return (
    <div class="page filled">
      <div class="line">
        <h1>Config</h1>
        {!mayChange && <span class="quiet">Only the admin can change it.</span>}
      </div>
      <Loaded resource={current}>
        {(found) => (
          <div class="config">
            <Editor
              // The editor ends every line with a line feed alone.
              current={{ version: found.version, yaml: found.yaml.replace(/\r\n?/g, "\n") }}
              mayChange={mayChange}
              reload={current.reload}
            />
            <History
              key={found.version}
              current={found.version}
              mayChange={mayChange}
              onRestored={current.reload}
            />
          </div>
        )}
      </Loaded>
    </div>
  );
}
