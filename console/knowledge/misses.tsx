import type { VNode } from "preact";
import { basePath, send } from "../api/client.ts";
import type { ShownMiss } from "../api/shapes.ts";
import { ago, plural } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { useResource } from "../hooks/use-resource.ts";
import { link } from "../shell/route.ts";
import { Loaded, Problem } from "../ui/states.tsx";

const POLL_MS = 10_000;

export function Misses({ base, mayWrite }: { base: string; mayWrite: boolean }): VNode {
  const path = `${basePath(base)}/misses`;
  const listing = useResource<{ misses: ShownMiss[] }>(path, POLL_MS);
  const action = useAction();
  async function dismiss(id: string): Promise<void> {
    if (await action.succeeds(() => send("DELETE", `${path}/${id}`))) listing.reload();
  }
  return (
    <section class="card stack" aria-label="Unanswered searches">
      <div>
        <h2>What to write next</h2>
        <p class="quiet">An agent made these searches, and then cited nothing.</p>
      </div>
      <Problem message={action.error} />
      <Loaded resource={listing}>
        {({ misses }) =>
          misses.length === 0
            ? "There are none."
            : misses.map(({ id, query, count, taskId, at }) => (
                <div key={id} class="line">
                  <bdi class="grow">{query}</bdi>
                  <span class="quiet small">
                    {plural(count, "chat")}, {ago(at)}
                  </span>
                  <a href={link("inbox", taskId)}>Read the chat</a>
                  {mayWrite && (
                    <>
                      <a href={link("knowledge", base, { write: query })}>Write an article</a>
                      <button
                        type="button"
                        aria-label={`Dismiss ${query}`}
                        onClick={() => dismiss(id)}
                      >
                        Dismiss
                      </button>
                    </>
                  )}
                </div>
              ))
        }
      </Loaded>
    </section>
  );
}
