import type { VNode } from "preact";
import { basePath, withQuery } from "../api/client.ts";
import type { DocumentPage } from "../api/shapes.ts";
import { useResource } from "../hooks/use-resource.ts";
import { ArticleEditor } from "../knowledge/article-editor.tsx";
import { DocumentList } from "../knowledge/document-list.tsx";
import { Misses } from "../knowledge/misses.tsx";
import { TrySearch } from "../knowledge/try-search.tsx";
import { go, link, type PageProps } from "../shell/route.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const knowledge: Page = { name: "knowledge", title: "Knowledge", View: Knowledge };

const POLL_MS = 5000;

function Knowledge({ id, query }: PageProps): VNode {
  const bases = useResource<{ knowledge: { name: string }[]; mayWrite: boolean }>("/v1/knowledge");
  const names = bases.value?.knowledge.map(({ name }) => name) ?? [];
  const base = id ?? names[0];
  return (
    <div class="page filled">
      <div class="line">
        <h1>Knowledge</h1>
        {names.length > 1 && (
          <select
            aria-label="Knowledge base"
            value={base}
            onChange={(event) => go(link("knowledge", event.currentTarget.value))}
          >
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </div>
      <Loaded resource={bases}>
        {({ mayWrite }) =>
          base ? (
            <Base key={base} base={base} query={query} mayWrite={mayWrite} />
          ) : (
            <Empty title="There is no knowledge base">
              Add one to the config, under knowledge.
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

interface BaseProps {
  base: string;
  query: PageProps["query"];
  mayWrite: boolean;
}

/** In the address, `document` names the article that is open, and `write` gives a new one's title. */
function Base({ base, query, mayWrite }: BaseProps): VNode {
  const { cursor, document: id, write } = query;
  const page = useResource<DocumentPage>(
    withQuery(`${basePath(base)}/documents`, { cursor }),
    POLL_MS,
  );
  const isEditing = id !== undefined || write !== undefined;
  return (
    <div class="knowledge" data-editing={isEditing}>
      <DocumentList base={base} page={page} cursor={cursor} chosen={id} mayWrite={mayWrite} />
      {isEditing ? (
        <ArticleEditor
          key={`${id} ${write}`}
          base={base}
          id={id}
          title={write}
          mayWrite={mayWrite}
          onChanged={page.reload}
        />
      ) : (
        <div class="stack knowledge-main">
          <TrySearch base={base} />
          <Misses base={base} mayWrite={mayWrite} />
        </div>
      )}
    </div>
  );
}
