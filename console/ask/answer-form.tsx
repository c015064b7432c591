import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { send, taskPath } from "../api/client.ts";
import type { ShownAsk } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { focusOnce } from "../ui/focus.ts";
import { readInput } from "../ui/json-input.ts";
import { Problem } from "../ui/states.tsx";
import { type Choice, choicesOf } from "./decisions.ts";

interface Props {
  taskId: string;
  ask: ShownAsk;
  onAnswered(): void;
}

export function AnswerForm({ taskId, ask, onAnswered }: Props): VNode {
  const choices = choicesOf(ask);
  const only = choices.length === 1 && choices[0]?.field ? choices[0] : undefined;
  const [chosen, setChosen] = useState(only);
  const [text, setText] = useState(only?.field?.initial ?? "");
  const action = useAction();

  async function answer({ decision, field }: Choice): Promise<void> {
    const answered = await action.run(async () => {
      const input = readInput(text, field?.isJson ?? false);
      if (!input.ok) return input;
      const body = { decision, ...(field && text && { [field.name]: input.value }) };
      return send("POST", `${taskPath(taskId)}/asks/${encodeURIComponent(ask.id)}`, { body });
    });
    if (answered) onAnswered();
  }

  function choose(choice: Choice | undefined): void {
    action.clear();
    setChosen(choice);
    setText(choice?.field?.initial ?? "");
  }

  return (
    <fieldset class="stack" disabled={action.isBusy}>
      {chosen?.field && (
        <label class="field">
          {chosen.field.label}
          <textarea
            rows={3}
            class={chosen.field.isJson ? "code" : undefined}
            ref={only ? undefined : focusOnce}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
      )}
      <Problem message={action.error} />
      {chosen ? (
        <div class="line" key="confirm">
          <button type="button" class="primary" onClick={() => answer(chosen)}>
            {chosen.field?.submit}
          </button>
          {!only && (
            <button type="button" onClick={() => choose(undefined)}>
              Back
            </button>
          )}
        </div>
      ) : (
        <div class="line" key="choose">
          {choices.map((choice, index) => (
            <button
              key={choice.label}
              type="button"
              class={index === 0 ? "primary" : undefined}
              onClick={() => (choice.field ? choose(choice) : answer(choice))}
            >
              {choice.label}
            </button>
          ))}
        </div>
      )}
    </fieldset>
  );
}
