import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import type { Result } from "../api/client.ts";
import type { Me, Summary } from "../api/shapes.ts";
import { hasOpenGraph } from "../api/status.ts";
import { userName } from "../format.ts";
import { useAction } from "../hooks/use-action.ts";
import { useDraft } from "../hooks/use-draft.ts";
import { useMe } from "../hooks/use-me.ts";
import type { LiveTask } from "../hooks/use-task.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Problem } from "../ui/states.tsx";
import { effectsOfTakeover } from "./takeover-effects.ts";

type Props = { task: Summary; live: LiveTask };

/** Who has the task, in words for the reader. */
export function holderOf({ takeover }: Summary, me: Me): string | undefined {
  return takeover?.by === me.id ? "you" : (takeover?.name ?? takeover?.by);
}

/** Takes a chat that nobody has. The server's refusal speaks of `force`, which means nothing on a page. */
export async function takeOver(live: LiveTask): Promise<Result<unknown>> {
  const taken = await live.post("takeover");
  if (taken.ok || !taken.message.includes("force")) return taken;
  return { ok: false, message: "A colleague has just taken this chat. Nothing was sent." };
}

export function TakeoverButton({ task, live }: Props): VNode {
  const me = useMe();
  const [asking, setAsking] = useState<"release" | "force">();
  const action = useAction();
  const isMine = task.takeover?.by === me.id;
  const effectsId = useId();
  const { events, isLoaded } = live.feed;
  const effects = !task.takeover && isLoaded && effectsOfTakeover(task, events);
  const close = (): void => setAsking(undefined);

  function onClick({ detail }: MouseEvent): void {
    // The button changes its meaning between the halves of a double click.
    if (detail > 1) return;
    action.clear();
    if (task.takeover) setAsking(isMine ? "release" : "force");
    else action.run(() => takeOver(live));
  }

  return (
    <>
      <button
        type="button"
        disabled={action.isBusy}
        aria-describedby={effects ? effectsId : undefined}
        onClick={onClick}
      >
        {isMine ? "Hand back" : "Take over"}
      </button>
      {effects && (
        <p id={effectsId} class="quiet small effects">
          {effects}
        </p>
      )}
      <Problem message={action.error} />
      {asking === "release" && isMine && <HandBack task={task} live={live} onClose={close} />}
      {asking === "force" && (
        <Confirm
          title={`Take this chat from ${holderOf(task, me) ?? "the agent"}?`}
          verb="Take it"
          onConfirm={() => live.post("takeover", { body: { force: true } })}
          onClose={close}
        />
      )}
    </>
  );
}

function HandBack({ task, live, onClose }: Props & { onClose(): void }): VNode {
  const [note, setNote] = useDraft(`release/${task.id}`);
  async function release(): Promise<Result<unknown>> {
    const released = await live.post("release", { body: { note } });
    if (released.ok) setNote(undefined);
    return released;
  }
  return (
    <Confirm
      title={`Hand back to ${task.agent}?`}
      verb="Hand it back"
      onConfirm={release}
      onClose={onClose}
    >
      <p>
        It will know all that was said, but for notes.
        {hasOpenGraph(live.feed.events) && " It will go on from where it was suspended."}
        {task.takeover?.unanswered &&
          ` Nobody has replied to ${userName(task.user)}, so it will answer them.`}
      </p>
      <label class="field">
        Anything to tell it? The user will not see this.
        <textarea value={note ?? ""} onInput={(event) => setNote(event.currentTarget.value)} />
      </label>
    </Confirm>
  );
}
