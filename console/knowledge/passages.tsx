import type { VNode } from "preact";
import { useResource } from "../hooks/use-resource.ts";
import { Loaded } from "../ui/states.tsx";

/** An article as an agent reads it. `path` is the article's. */
export function Passages({ path }: { path: string }): VNode {
  const found = useResource<{ passages: string[] }>(`${path}/passages`);
  return (
    <section class="stack passages" aria-label="As the agent reads it">
      <div>
        <h2>As the agent reads it</h2>
        <p class="quiet small">A search gives the agent single passages of the saved article.</p>
      </div>
      <Loaded resource={found}>
        {({ passages }) =>
          passages.map((text, index) => (
            <p key={index} class="prose passage" dir="auto">
              {text || "It has no text, so only its title can be found."}
            </p>
          ))
        }
      </Loaded>
    </section>
  );
}
