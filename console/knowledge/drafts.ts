import type { Document } from "../api/shapes.ts";
import { useDraft } from "../hooks/use-draft.ts";

/** `hash` is that of the stored document from which this began. */
export type Article = Document & { hash?: string; sourceHash?: string };

type Unsaved = Record<string, Article>;

/** The articles that have been begun and never saved, by the title that each began with. */
export function useNewArticles(
  base: string,
): [Map<string, Article>, (title: string, article?: Article) => void] {
  const [drafts, setDrafts] = useDraft<Unsaved>(`new articles ${base}`);
  function set(title: string, article?: Article): void {
    setDrafts(({ [title]: _replaced, ...others } = {}) =>
      article ? { ...others, [title]: article } : others,
    );
  }
  return [new Map(Object.entries(drafts ?? {})), set];
}

/** The draft of a stored article, or of a new one, which has no id yet. */
export function useArticleDraft(
  base: string,
  { id, title }: Article,
): [Article | undefined, (article?: Article) => void] {
  const edit = useDraft<Article>(`article ${base} ${id}`);
  const [begun, setBegun] = useNewArticles(base);
  return id ? edit : [begun.get(title), (article) => setBegun(title, article)];
}

export function unusedTitle(begun: Map<string, Article>): string {
  let title = "Untitled";
  for (let number = 2; begun.has(title); number++) title = `Untitled ${number}`;
  return title;
}
