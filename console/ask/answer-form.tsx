import type { VNode } from "preact";
import { useReadingTime } from "../../web/use-reading-time.ts";
import type { Result } from "../api/client.ts";
import type { JsonObject, ShownAsk } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { useMe } from "../hooks/use-me.ts";
import { focusOnce } from "../ui/focus.ts";
import { readInput } from "../ui/json-input.ts";
import { Problem } from "../ui/states.tsx";
import { type Choice, choicesOf } from "./decisions.ts";
import { whoMayDecide } from "./teams.ts";

/** The label of the choice that is being filled in, and what has been typed for it. */
export interface AnswerDraft {
  label: string;
  text?: string;
}

interface Props {
  ask: ShownAsk;
  draft?: AnswerDraft;
  onDraft(draft?: AnswerDraft): void;
  onAnswer(body: JsonObject): Promise<Result<unknown>>;
}

export function AnswerForm({ ask, draft, onDraft, onAnswer }: Props): VNode {
  const restriction = whoMayDecide(ask, useMe());
  const choices = choicesOf(ask).filter(({ decision }) => !restriction || decision === "reject");
  // A rejection that is all that is left must not look like the expected answer.
  const only = !restriction && choices.length === 1 && choices[0]?.field ? choices[0] : undefined;
  const chosen = only ?? choices.find(({ label }) => label === draft?.label);
  const text = draft?.text ?? chosen?.field?.initial ?? "";
  const action = useAction();
  const isReady = useReadingTime(chosen?.label);

  async function answer({ decision, field }: Choice): Promise<void> {
    const input = readInput(text, field?.isJson ?? false);
    const answered = await action.succeeds(() => {
      if (!input.ok) return input;
      return onAnswer({ decision, ...(field && text && { [field.name]: input.value }) });
    });
    if (answered) onDraft(undefined);
  }

  function choose(choice: Choice | undefined): void {
    action.clear();
    onDraft(choice && { label: choice.label });
  }

  return (
    <div class="stack answer">
      {restriction && <p>{restriction}</p>}
      {chosen?.field && (
        <label class="field">
          {chosen.field.label}
          <textarea
            rows={3}
            class={chosen.field.isJson ? "code" : undefined}
            ref={only ? undefined : focusOnce}
            value={text}
            onInput={(event) => onDraft({ label: chosen.label, text: event.currentTarget.value })}
          />
        </label>
      )}
      <Problem message={action.error} />
      <fieldset class="line" key={chosen?.label} disabled={action.isBusy || !isReady}>
        {(chosen ? [chosen] : choices).map((choice, index) => (
          <button
            key={choice.label}
            type="button"
            class={index === 0 && (chosen || !restriction) ? "primary" : undefined}
            onClick={() => (choice.field && !chosen ? choose(choice) : answer(choice))}
          >
            {chosen?.field?.submit ?? choice.label}
          </button>
        ))}
        {chosen && !only && (
          <button type="button" onClick={() => choose(undefined)}>
            Back
          </button>
        )}
      </fieldset>
    </div>
  );
}
