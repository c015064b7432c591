import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { AgentCard } from "../api/shapes.ts";
import { NewChat } from "../chat/new-chat.tsx";
import { OpenChat } from "../chat/open-chat.tsx";
import { useDraft } from "../hooks/use-draft.ts";
import { useResource } from "../hooks/use-resource.ts";
import { amend, link, type PageProps } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const chat: Page = { name: "chat", title: "Chat", View: Chat };

/** An address that names neither a chat nor an agent leads back to the chat that was open last. */
function Chat({ id: named, query }: PageProps): VNode {
  const [last, setLast] = useDraft("chat/last");
  const id = named ?? (query.agent ? undefined : last);
  useEffect(() => {
    setLast(id);
    if (id && !named) amend(link("chat", id));
  }, [id, named]);
  const listing = useResource<{ agents: AgentCard[] }>("/v1/agents");
  return (
    <div class="page column filled">
      <Loaded resource={listing}>
        {({ agents }) =>
          id ? (
            <OpenChat key={id} id={id} agents={agents} />
          ) : (
            <NewChat agents={agents} query={query} />
          )
        }
      </Loaded>
    </div>
  );
}
