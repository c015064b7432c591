import type { VNode } from "preact";
import type { AgentCard } from "../api/shapes.ts";
import { NewChat } from "../chat/new-chat.tsx";
import { OpenChat } from "../chat/open-chat.tsx";
import { useResource } from "../hooks/use-resource.ts";
import type { PageProps } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const chat: Page = { name: "chat", title: "Chat", View: Chat };

function Chat({ id, query, me }: PageProps): VNode {
  const listing = useResource<{ agents: AgentCard[] }>("/v1/agents");
  return (
    <div class="page column filled">
      <Loaded resource={listing}>
        {({ agents }) =>
          id ? (
            <OpenChat key={id} id={id} agents={agents} me={me} />
          ) : (
            <NewChat agents={agents} query={query} />
          )
        }
      </Loaded>
    </div>
  );
}
