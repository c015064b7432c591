import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { basePath, send } from "../api/client.ts";
import type { Hit } from "../api/shapes.ts";
import { clip } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { link } from "../shell/route.ts";
import { Problem } from "../ui/states.tsx";

export function TrySearch({ base }: { base: string }): VNode {
  const action = useAction();
  const [results, setResults] = useState<Hit[]>();

  async function search(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const body = { query: new FormData(event.currentTarget as HTMLFormElement).get("query") };
    setResults(
      (
        await action.run(() =>
          send<{ results: Hit[] }>("POST", `${basePath(base)}/search`, { body }),
        )
      )?.results,
    );
  }

  return (
    <section class="card stack" aria-label="Search results">
      <form class="line" onSubmit={search}>
        <input
          class="grow"
          type="search"
          name="query"
          required
          aria-label="Try a search"
          placeholder="Ask as a customer would"
        />
        <button type="submit" class="primary" disabled={action.isBusy}>
          Search
        </button>
      </form>
      <Problem message={action.error} />
      {results?.length === 0 && <p class="quiet">Nothing matches.</p>}
      {results?.map(({ document, title, text }, index) => (
        <div key={index}>
          <a href={link("knowledge", base, { document })}>
            <bdi>{title || document}</bdi>
          </a>
          <p class="prose" dir="auto">
            {clip(text, 600)}
          </p>
        </div>
      ))}
    </section>
  );
}
