import type { VNode } from "preact";
import { basePath } from "../api/client.ts";
import type { ShownMiss } from "../api/shapes.ts";
import { ago } from "../format.ts";
import { useMe } from "../hooks/use-me.ts";
import { useResource } from "../hooks/use-resource.ts";
import { link } from "../shell/route.ts";
import { Loaded } from "../ui/states.tsx";

const POLL_MS = 10_000;

export function Misses({ base }: { base: string }): VNode {
  const listing = useResource<{ misses: ShownMiss[] }>(`${basePath(base)}/misses`, POLL_MS);
  const mayWrite = useMe().role === "admin";
  return (
    <section class="card stack" aria-label="Unanswered searches">
      <div>
        <h2>What to write next</h2>
        <p class="quiet">An agent made these searches, and then cited nothing.</p>
      </div>
      <Loaded resource={listing}>
        {({ misses }) =>
          misses.length === 0
            ? "There are none."
            : misses.map(({ query, taskId, at }, index) => (
                <div key={index} class="line">
                  <bdi class="grow">{query}</bdi>
                  <span class="quiet small">{ago(at)}</span>
                  <a href={link("inbox", taskId)}>Read the chat</a>
                  {mayWrite && (
                    <a href={link("knowledge", base, { write: query })}>Write an article</a>
                  )}
                </div>
              ))
        }
      </Loaded>
    </section>
  );
}
