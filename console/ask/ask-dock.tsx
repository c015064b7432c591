import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { SeenAsk } from "../../web/feed.ts";
import { useRedraw } from "../../web/use-redraw.ts";
import type { Summary } from "../api/shapes.ts";
import { useDraft } from "../hooks/use-draft.ts";
import { useMe } from "../hooks/use-me.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { type AnswerDraft, AnswerForm } from "./answer-form.tsx";
import { AskCard } from "./ask-card.tsx";
import { ClosedAsk } from "./closed-ask.tsx";
import { isForTeamOf } from "./teams.ts";

export interface DockProps {
  task: Summary;
  live: LiveTask;
  /** The user as whom the user's own asks are answered. */
  as?: string;
  /** A staff composer is below, so a hand-off is answered there. */
  takesOver?: boolean;
}

/**
 * Shows a task's asks one at a time, in a place that does not move. The shown ask gives way only to its
 * reader's own doing, so a click cannot land on one that took its place.
 */
export function AskDock({ task, live, as, takesOver }: DockProps): VNode | null {
  const me = useMe();
  const redraw = useRedraw();
  const [drafts = {}, setDrafts] = useDraft<Record<string, AnswerDraft | undefined>>(
    `asks/${task.id}`,
  );
  const { asks } = live.feed;
  const open = task.asks.flatMap(({ id }) => asks.get(id) ?? []).filter(({ closing }) => !closing);
  // The reader's own teams' asks come first, as they do in the Inbox.
  const ours = open.filter(({ ask }) => isForTeamOf(me, ask));
  const drafted = Object.keys(drafts).flatMap((id) => (drafts[id] && asks.get(id)) || []);

  function staysInView({ ask, closing }: SeenAsk): boolean {
    if (!closing) return true;
    if (closing.type === "ask.closed") return Boolean(drafts[ask.id]?.text);
    return !closing.by || (closing.by !== me.id && closing.by !== as);
  }
  const pinned = useRef<SeenAsk | undefined>(undefined);
  if (!pinned.current || !staysInView(pinned.current)) {
    pinned.current = [...drafted, ...ours, ...open].find(staysInView);
  }
  if (!pinned.current) return null;

  const { ask: whole, closing } = pinned.current;
  const ask = { ...task.asks.find(({ id }) => id === whole.id), ...whole };
  const place = open.indexOf(pinned.current);
  const setDraft = (draft?: AnswerDraft): void => setDrafts((all) => ({ ...all, [ask.id]: draft }));
  function show(next: SeenAsk | undefined): void {
    pinned.current = next;
    redraw();
  }
  function dismiss(): void {
    setDraft(undefined);
    show(undefined);
  }

  if (closing) {
    const unsent = drafts[ask.id]?.text;
    return <ClosedAsk {...{ ask, closing, unsent }} others={open.length} onDismiss={dismiss} />;
  }
  const pager = open.length > 1 && (
    <button type="button" class="link small" onClick={() => show(open[(place + 1) % open.length])}>
      {place + 1} of {open.length}: show the next
    </button>
  );
  if (ask.kind === "client") {
    return (
      <AskCard key={ask.id} ask={ask} task={task} pager={pager}>
        <p class="quiet">This waits for the user's browser, which runs the tool.</p>
      </AskCard>
    );
  }
  const answerer = ask.for === "user" ? as : undefined;
  return (
    <AskCard key={ask.id} ask={ask} task={task} pager={pager}>
      {ask.for === "user" && !as && task.user !== me.id && (
        <p class="quiet">This is for {task.user}. If you answer, it is recorded as your answer.</p>
      )}
      {takesOver && ask.handOff ? (
        <p class="quiet">Reply below, and the chat is yours until you hand it back.</p>
      ) : (
        <AnswerForm
          ask={ask}
          draft={drafts[ask.id]}
          onDraft={setDraft}
          onAnswer={(body) =>
            live.post(`asks/${encodeURIComponent(ask.id)}`, { body, as: answerer })
          }
        />
      )}
    </AskCard>
  );
}
