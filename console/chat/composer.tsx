import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Result } from "../api/client.ts";
import type { Json } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { focusOnce } from "../ui/focus.ts";
import { blankOf, readInput, takesJson } from "../ui/json-input.ts";
import { Problem } from "../ui/states.tsx";

interface Props {
  agent: string;
  /** Of the input. */
  schema?: Json;
  onSend(input: Json): Promise<Result<unknown>>;
  /** Given while a turn is open. */
  onStop?(): Promise<Result<unknown>>;
}

export function Composer({ agent, schema, onSend, onStop }: Props): VNode {
  const isJson = takesJson(schema);
  const blank = isJson ? JSON.stringify(blankOf(schema), null, 2) : "";
  const [typed, setTyped] = useState<string>();
  const text = typed ?? blank;
  const action = useAction();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (!text.trim()) return;
    const input = readInput(text, isJson);
    const sent = await action.run(() => (input.ok ? onSend(input.value) : input));
    if (sent) setTyped((now) => (now === text ? undefined : now));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const sends = isJson ? event.ctrlKey || event.metaKey : !event.shiftKey;
    if (event.key === "Enter" && sends && !event.isComposing) submit(event);
  }

  return (
    <form class="composer stack" onSubmit={submit}>
      <Problem message={action.error} />
      <div class="box">
        <textarea
          data-search
          aria-label="Message"
          placeholder={`Message ${agent}`}
          rows={1}
          class={isJson ? "code" : undefined}
          ref={focusOnce}
          value={text}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        {onStop && (
          <button type="button" onClick={() => action.run(onStop)}>
            Stop
          </button>
        )}
        <button type="submit" class="primary" disabled={action.isBusy || !text.trim()}>
          Send
        </button>
      </div>
      <p class="quiet small wide-only">
        {isJson
          ? "The input is JSON. Ctrl+Enter sends it."
          : "Enter sends. Shift+Enter starts a new line."}
      </p>
    </form>
  );
}
