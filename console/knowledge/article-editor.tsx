import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { basePath, type Result, send } from "../api/client.ts";

import { useAction } from "../hooks/use-action.ts";

import { useResource } from "../hooks/use-resource.ts";
import { amend, link } from "../shell/route.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { type Article, useArticleDraft } from "./drafts.ts";
import { Passages } from "./passages.tsx";

interface Props {
  base: string;
  /** It is absent for a new article. */
  id?: string;
  title?: string;
  mayWrite: boolean;
  onChanged(): void;
}

const pathOf = (base: string, id: string): string =>
  `${basePath(base)}/documents/${encodeURIComponent(id)}`;

export function ArticleEditor(props: Props): VNode {
  const { id, title = "" } = props;
  return (
    <section class="card stack knowledge-main" aria-label="Article">
      {id === undefined ? (
        <Form {...props} stored={{ id: "", title, text: "", format: "markdown" }} />
      ) : (
        <Stored {...props} id={id} />
      )}
    </section>
  );
}

function Stored({ base, id, mayWrite, onChanged }: Props & { id: string }): VNode {
  const found = useResource<Article>(pathOf(base, id));
  function changed(): void {
    found.reload();
    onChanged();
  }
  return (
    <Loaded resource={found}>
      {(stored) => (
        <>
          <Form base={base} stored={stored} mayWrite={mayWrite} onChanged={changed} />
          <Passages key={stored.hash} path={pathOf(base, id)} />
        </>
      )}
    </Loaded>
  );
}

/** Saves an article, unless that would replace a text that its writer has not seen. */
async function save(
  base: string,
  { hash, sourceHash, url, ...article }: Article,
): Promise<Result<unknown>> {
  const blank = (["id", "title", "text"] as const).find((name) => !article[name].trim());
  if (blank) return { ok: false, message: `The ${blank} is blank.` };
  const current = await send<Article>("GET", pathOf(base, article.id));
  if (!current.ok && current.status !== 404) return current;
  if (current.ok && current.value.hash !== hash) {
    const message = hash
      ? "Somebody has changed this article since you began. Copy your text, and discard your changes to see theirs."
      : "Another article has this id.";
    return { ok: false, message };
  }
  return send("POST", `${basePath(base)}/documents`, {
    body: { documents: [{ ...article, url: url?.trim() || undefined }] },
  });
}

function originOf({ hash, sourceHash }: Article): string {
  if (!sourceHash) return "This article has no source that a sync keeps it up to date with.";
  const state =
    hash === sourceHash ? "is synced from a file or a page" : "was edited after its last sync";
  return `This article ${state}. A change here stands. If its source changes too, the next sync reports a conflict.`;
}

function Form({ base, stored, mayWrite, onChanged }: Props & { stored: Article }): VNode {
  const isReadOnly = !mayWrite;
  const [draft, setDraft] = useArticleDraft(base, stored);
  const [isRemoving, setIsRemoving] = useState(false);
  const action = useAction();
  const article = draft ?? stored;
  const field = (name: "id" | "title" | "url" | "text") => ({
    value: article[name] ?? "",
    readOnly: isReadOnly || (name === "id" && stored.id !== ""),
    onInput: (event: Event) =>
      setDraft({ ...article, [name]: (event.currentTarget as HTMLInputElement).value }),
  });

  function leaveFor(document?: string): void {
    setDraft(undefined);
    action.clear();
    onChanged();
    amend(link("knowledge", base, { document }));
  }
  async function onSubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    // A stored id stays as it is, since any other would make a second article.
    const id = stored.id || article.id.trim();
    const tidied = { ...article, id, title: article.title.trim() };
    if (await action.succeeds(() => save(base, tidied))) leaveFor(id);
  }
  async function remove(): Promise<Result<unknown>> {
    const result = await send("DELETE", pathOf(base, stored.id));
    if (result.ok) leaveFor();
    return result;
  }

  return (
    <form class="stack grow" onSubmit={onSubmit}>
      <a href={link("knowledge", base)}>Back to the search</a>
      {stored.id && <p class="quiet small">{originOf(stored)}</p>}
      <label class="field">
        Title <input dir="auto" required {...field("title")} />
      </label>
      <div class="line">
        <label class="field grow">
          Id <input required placeholder="gift-wrap" {...field("id")} />
        </label>
        <label class="field grow">
          Link for customers <input placeholder="https://" {...field("url")} />
        </label>
      </div>
      <label class="field grow">
        Text, as {article.format}
        <textarea class="grow" dir="auto" required {...field("text")} />
      </label>
      <Problem message={action.error} />
      {!isReadOnly && (
        <div class="line">
          <button type="submit" class="primary" disabled={!draft || action.isBusy}>
            Save
          </button>
          {draft && (
            <button type="button" onClick={() => leaveFor(stored.id)}>
              Discard changes
            </button>
          )}
          <span class="grow" />
          {stored.id && (
            <button type="button" class="danger" onClick={() => setIsRemoving(true)}>
              Remove…
            </button>
          )}
        </div>
      )}
      {isRemoving && (
        <Confirm
          title="Remove this article?"
          verb="Remove"
          onConfirm={remove}
          onClose={() => setIsRemoving(false)}
        >
          <bdi>{stored.title}</bdi>
        </Confirm>
      )}
    </form>
  );
}
