import type { ComponentChildren, VNode } from "preact";
import { unlessEmpty } from "../../src/util/json.ts";
import { type Attachment, type AttachProblem, attach } from "../../web/attach.ts";
import { FilePicker } from "../../web/file-picker.tsx";
import { isComposing } from "../../web/keys.ts";
import type { Result } from "../api/client.ts";
import type { Json } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { useDraft } from "../hooks/use-draft.ts";
import { focusIfIdle } from "../ui/focus.ts";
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
  takesFiles?: boolean;
  /** `once` stays the same until the text changes, so a message sent again is taken only once. */
  onSend(input: Json, once: string, files?: Attachment[]): Promise<Result<unknown>>;
  /** Further buttons. */
  children?: ComponentChildren;
}

type Draft = { text: string; files: Attachment[]; once: string };

const PROBLEMS: Record<AttachProblem, string> = {
  fileType: "A file must be a photo, a PDF or plain text.",
  fileSize: "A file may have 8 MiB, and a message not much more.",
  fileCount: "A message may have five files.",
  fileEmpty: "That file is empty.",
  fileImage: "This browser cannot read that photo. Save it as a JPEG or a PNG.",
  fileEncoding: "A text file must be in UTF-8.",
};

const draftOf = (text: string, files: Attachment[] = []): Draft => ({
  text,
  files,
  once: crypto.getRandomValues(new Uint32Array(4)).join("-"),
});

export function Composer(props: Props): VNode {
  const { draftKey, label, placeholder, verb = "Send", schema, takesFocus, onSend } = props;
  const isJson = takesJson(schema);
  const [draft, setDraft] = useDraft<Draft>(draftKey);
  const text = draft?.text ?? (isJson ? JSON.stringify(blankOf(schema), null, 2) : "");
  const files = draft?.files ?? [];
  const isEmpty = !text.trim() && files.length === 0;
  const action = useAction();

  async function add(picked: File[]): Promise<void> {
    if (!props.takesFiles || picked.length === 0) return;
    const added = await attach(files, picked);
    setDraft((now) => draftOf(now?.text ?? text, added.files));
    const { problem } = added;
    action.run(() =>
      problem ? { ok: false, message: PROBLEMS[problem] } : { ok: true, value: 0 },
    );
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (isEmpty) return;
    const sent = draft ?? draftOf(text);
    setDraft(sent);
    const input = readInput(text, isJson);
    if (
      !(await action.succeeds(() =>
        input.ok ? onSend(input.value, sent.once, unlessEmpty(files)) : input,
      ))
    )
      return;
    // Whatever was typed while the message was on its way is the next one's beginning.
    setDraft((now) => {
      const rest = now?.text.startsWith(text) ? now.text.slice(text.length) : now?.text;
      return rest ? draftOf(rest) : undefined;
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const sends = isJson ? event.ctrlKey || event.metaKey : !event.shiftKey;
    if (event.key === "Enter" && sends && !isComposing(event)) submit(event);
  }

  return (
    <form class="composer stack" onSubmit={submit}>
      <Problem message={action.error} />
      {files.length > 0 && (
        <div class="line">
          {files.map((file, index) => (
            <button
              key={index}
              type="button"
              class="small"
              onClick={() => setDraft(draftOf(text, files.toSpliced(index, 1)))}
            >
              Remove {file.name}
            </button>
          ))}
        </div>
      )}
      <div class="box">
        <textarea
          data-search
          aria-label={label}
          placeholder={placeholder}
          rows={1}
          class={isJson ? "code" : undefined}
          ref={takesFocus ? focusIfIdle : undefined}
          value={text}
          onInput={(event) => setDraft(draftOf(event.currentTarget.value, files))}
          onPaste={(event) => add([...(event.clipboardData?.files ?? [])])}
          onKeyDown={onKeyDown}
        />
        {props.takesFiles && (
          <FilePicker class="plain" label="Attach" onPick={add}>
            Attach
          </FilePicker>
        )}
        {props.children}
        <button type="submit" class="primary" disabled={action.isBusy || isEmpty}>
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
