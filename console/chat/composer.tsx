import type { ComponentChildren, VNode } from "preact";
import type { Result } from "../api/client.ts";
import type { Json } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { useDraft } from "../hooks/use-draft.ts";
import { focusOnce } from "../ui/focus.ts";
import { blankOf, readInput, takesJson } from "../ui/json-input.ts";
import { Problem } from "../ui/states.tsx";

interface Props {
  /** The name under which the text is kept until it is sent. */
  draftKey: string;
  label: string;
  placeholder: string;
  verb?: string;
  /** The schema that the input must match. */
  schema?: Json;
  takesFocus?: boolean;
  /** `once` stays the same until the text changes, so a message sent again is taken only once. */
  onSend(input: Json, once: string): Promise<Result<unknown>>;
  /** Further buttons. */
  children?: ComponentChildren;
}

type Draft = { text: string; once: string };

const draftOf = (text: string): Draft => ({
  text,
  once: crypto.getRandomValues(new Uint32Array(4)).join("-"),
});

export function Composer(props: Props): VNode {
  const { draftKey, label, placeholder, verb = "Send", schema, takesFocus, onSend } = props;
  const isJson = takesJson(schema);
  const [draft, setDraft] = useDraft<Draft>(draftKey);
  const text = draft?.text ?? (isJson ? JSON.stringify(blankOf(schema), null, 2) : "");
  const action = useAction();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (!text.trim()) return;
    const sent = draft ?? draftOf(text);
    setDraft(sent);
    const input = readInput(text, isJson);
    if (!(await action.succeeds(() => (input.ok ? onSend(input.value, sent.once) : input)))) return;
    // Whatever was typed while the message was on its way is the next one's beginning.
    setDraft((now) => {
      const rest = now?.text.startsWith(text) ? now.text.slice(text.length) : now?.text;
      return rest ? draftOf(rest) : undefined;
    });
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
          aria-label={label}
          placeholder={placeholder}
          rows={1}
          class={isJson ? "code" : undefined}
          ref={takesFocus ? focusOnce : undefined}
          value={text}
          onInput={(event) => setDraft(draftOf(event.currentTarget.value))}
          onKeyDown={onKeyDown}
        />
        {props.children}
        <button type="submit" class="primary" disabled={action.isBusy || !text.trim()}>
          {verb}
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
