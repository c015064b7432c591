import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Chat } from "../chat.ts";
import { isPassing } from "../request.ts";
import { fill, type Strings } from "../strings.ts";

const focus = (input: HTMLInputElement | null): void => input?.focus();

/** Lets a customer who waits for staff leave, and have the reply mailed. */
export function MailOffer({ chat, strings }: { chat: Chat; strings: Strings }): VNode | null {
  const [isAsking, setIsAsking] = useState(false);
  const [problem, setProblem] = useState<string>();
  const notify = chat.task?.notify;
  if (!notify) return null;
  const { email, isConfirmed } = notify;

  async function onSubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const given = new FormData(event.currentTarget as HTMLFormElement).get("email");
    const answer = await chat.act("notify", { email: given });
    setIsAsking(!answer.ok);
    if (answer.ok) setProblem(undefined);
    else if (isPassing(answer)) setProblem(strings.notDone);
    else setProblem(answer.status === 400 ? strings.mailInvalid : strings.mailRefused);
  }

  if (isAsking) {
    return (
      <form class="mail" onSubmit={onSubmit}>
        <input
          ref={focus}
          type="email"
          name="email"
          required
          autocomplete="email"
          aria-label={strings.mailAddress}
          placeholder={strings.mailAddress}
          defaultValue={email}
        />
        <button type="submit" class="pill">
          {strings.submit}
        </button>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
      </form>
    );
  }
  return (
    <>
      {email && <p>{fill(isConfirmed ? strings.mailConfirmed : strings.mailAsked, email)}</p>}
      <button type="button" class="pill" onClick={() => setIsAsking(true)}>
        {email ? strings.mailChange : strings.mailOffer}
      </button>
    </>
  );
}
