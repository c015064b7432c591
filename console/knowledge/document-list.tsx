import type { VNode } from "preact";
import type { DocumentPage } from "../api/shapes.ts";
import { count, plural } from "../format.ts";
import type { Resource } from "../hooks/use-resource.ts";
import { link } from "../shell/route.ts";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { unusedTitle, useNewArticles } from "./drafts.ts";

interface Props {
  base: string;
  page: Resource<DocumentPage>;
  cursor?: string;
  chosen?: string;
  mayWrite: boolean;
}

export function DocumentList({ base, page, cursor, chosen, mayWrite }: Props): VNode {
  const { passages = 0, pending = 0, embeddingError } = page.value ?? {};
  const [begun] = useNewArticles(base);
  return (
    <section class="panel documents" aria-label="Documents">
      <div class="panel-head line">
        <span class="quiet grow cut">
          {page.value && plural(passages, "passage")}
          {pending > 0 && `, ${count(pending)} to embed`}
        </span>
        {mayWrite && (
          <a class="button" href={link("knowledge", base, { write: unusedTitle(begun) })}>
            New article
          </a>
        )}
      </div>
      <Problem
        message={embeddingError && `Embedding fails, so the search is by words. ${embeddingError}`}
      />
      <Loaded resource={page}>
        {({ documents, cursor: next }) => (
          <div class="desk-list">
            {cursor && (
              <a class="row" href={link("knowledge", base)}>
                Back to the first
              </a>
            )}
            {[...begun].map(([write, { title }]) => (
              <a key={write} class="row" data-row href={link("knowledge", base, { write })}>
                <bdi class="cut">{title || write}</bdi>
                <span class="quiet small">Not saved yet</span>
              </a>
            ))}
            {documents.length === 0 && (
              <Empty title="No documents yet">
                Write one, or run <code>troika knowledge sync {base} FOLDER</code>.
              </Empty>
            )}
            {documents.map(({ id, title, hash, sourceHash }) => (
              <a
                key={id}
                class="row"
                data-row
                aria-current={id === chosen}
                href={link("knowledge", base, { cursor, document: id })}
              >
                <bdi class="cut">{title || id}</bdi>
                <span class="cut quiet small">
                  {sourceHash && (sourceHash === hash ? "Synced: " : "Synced, then edited: ")}
                  <bdi>{id}</bdi>
                </span>
              </a>
            ))}
            {next && (
              <a class="row" href={link("knowledge", base, { cursor: next })}>
                Further documents
              </a>
            )}
          </div>
        )}
      </Loaded>
    </section>
  );
}
