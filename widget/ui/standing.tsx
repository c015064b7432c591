// Where a customer stands while they have no answer, and what they can do about it.

import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Chat, isWait } from "../chat.ts";
import { translated } from "../strings.ts";
import type { Widget } from "../widget.ts";
import { MailOffer } from "./mail-offer.tsx";

const SILENCE_MS = 30_000;

interface Props {
  chat: Chat;
  widget: Widget;
}

export function Standing({ chat, widget }: Props): VNode | null {
  const { strings } = widget.settings;
  const { notice, isWaitingForStaff } = chat;
  const isSlow = useSilence(chat);
  const text = notice ? translated(notice.text, strings) : isSlow && strings.slow;
  if (!text && !isWaitingForStaff) return null;

  // An approval or a question for staff is a wait too, though nobody has asked for a person.
  const mayLeave = isWaitingForStaff || (notice && isWait(notice));
  const lastOwn = chat.messages.findLast(({ message }) => message.author === "user")?.message;
  const repeatable = notice?.code === "failed" && !lastOwn?.files && lastOwn?.content;
  return (
    <div class="standing">
      {text && <p>{text}</p>}
      {isWaitingForStaff && <WaitForStaff chat={chat} widget={widget} />}
      {mayLeave && <MailOffer key={chat.id} chat={chat} strings={strings} />}
      <div class="actions">
        {repeatable && (
          <button
            type="button"
            class="pill"
            onClick={() => widget.send({ text: repeatable, files: [] })}
          >
            {strings.retry}
          </button>
        )}
        <PersonButton widget={widget} />
      </div>
    </div>
  );
}

/** What a customer who waits for a person is told. */
function WaitForStaff({ chat, widget }: Props): VNode {
  const { strings } = widget.settings;
  const isDeskOpen = Boolean(chat.task?.person?.isDeskOpen);
  return (
    <div class="wait">
      <b>{strings.personAsked}</b>
      <p class="desk" data-open={isDeskOpen}>
        {isDeskOpen ? strings.deskOpen : strings.deskClosed}
      </p>
    </div>
  );
}

/** Draws nothing if no person can be asked for, or one has been. */
export function PersonButton({ widget }: { widget: Widget }): VNode | null {
  if (!widget.chat?.canAskForPerson) return null;
  return (
    <button type="button" class="pill" onClick={() => widget.act("escalate")}>
      {widget.settings.strings.askPerson}
    </button>
  );
}

/** Whether the agent has long been at work with nothing new to show. A retry of its model shows nothing. */
function useSilence({ isWorking, messages, feed }: Chat): boolean {
  const replies = messages.filter(({ message }) => message.author !== "user").length;
  const progress = isWorking ? `${replies} ${[...feed.drafts.values()].join("").length}` : "";
  const [isSilent, setIsSilent] = useState(false);
  useLayoutEffect(() => {
    setIsSilent(false);
    const timer = progress ? setTimeout(() => setIsSilent(true), SILENCE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [progress]);
  return isWorking && isSilent;
}
