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
    // No other address would fare better after a refusal, so the form gives way to the one that stands.
    setIsAsking(!answer.ok && (isPassing(answer) || answer.status === 400));
    if (answer.ok) setProblem(undefined);
    else if (isPassing(answer)) setProblem(strings.notDone);
    else setProblem(answer.status === 400 ? strings.mailInvalid : strings.mailRefused);
  }
  function showForm(isShown: boolean): void {
    setIsAsking(isShown);
    setProblem(undefined);
  }

  const warning = problem && (
    <p class="problem" role="alert">
      {problem}
    </p>
  );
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
        {warning}
        <button type="submit" class="pill">
          {strings.submit}
        </button>
        <button type="button" class="pill" onClick={() => showForm(false)}>
          {strings.cancel}
        </button>
      </form>
    );
  }
  return (
    <>
      {email && <p>{fill(isConfirmed ? strings.mailConfirmed : strings.mailAsked, email)}</p>}
      {warning || (
        <button type="button" class="pill" onClick={() => showForm(true)}>
          {email ? strings.mailChange : strings.mailOffer}
        </button>
      )}
    </>
  );
}
