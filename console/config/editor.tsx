import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { type Result, send } from "../api/client.ts";
import { useAction } from "../hooks/use-action.ts";
import { useDraft } from "../hooks/use-draft.ts";
import { Problem } from "../ui/states.tsx";
import { CodeEditor, type EditorHandle } from "./code-editor.tsx";
import { conflictLineIn, type Draft, isNewer, rebased, type Saved } from "./draft.ts";
import { Review, type Reviewed, review } from "./review.tsx";
import { useFindings } from "./use-findings.ts";

interface Props {
  current: Saved;
  mayChange: boolean;
  reload(): void;
}

export function Editor({ current, mayChange, reload }: Props): VNode {
  const [kept, setDraft] = useDraft<Draft>("config");
  // A draft that has just been saved stands in until the page has heard of its version.
  const isCurrent = kept && kept.yaml === kept.base.yaml && !isNewer(kept.base, current);
  const draft = kept && !isCurrent ? kept : { base: current, yaml: current.yaml };
  const { base, yaml } = draft;
  const isEdited = yaml !== base.yaml;
  const isBehind = isNewer(current, base);

  const found = useFindings(yaml);
  // A stored config stays in force, so its issues are only warnings until it is to be saved again.
  const findings = useMemo(
    () =>
      isEdited ? found : { ...found, issues: [], warnings: [...found.issues, ...found.warnings] },
    [found, isEdited],
  );
  const line = conflictLineIn(yaml);
  const conflict = { line, column: 1, path: "", message: "Keep one side of this conflict." };
  const issues = line > 0 ? [conflict] : findings.issues;
  const [reviewed, setReviewed] = useState<Reviewed>();
  const action = useAction();
  const editor = useRef<EditorHandle>(null);

  function edit(next: Draft | undefined): void {
    action.clear();
    setDraft(next);
  }

  async function save({ base, yaml }: Draft): Promise<Result<unknown>> {
    const saved = await send<Saved>("PUT", "/v1/config", { yaml, version: base.version });
    reload();
    if (!saved.ok && saved.status === 412) setReviewed(undefined);
    if (!saved.ok) return saved;
    // What was typed meanwhile is an edit of the new version.
    setDraft((now) => ({ base: { version: saved.value.version, yaml }, yaml: now?.yaml ?? yaml }));
    return saved;
  }

  return (
    <section class="panel">
      <div class="panel-head line">
        <h2 class="grow cut">
          Version {base.version}
          {isEdited && ", edited"}
        </h2>
        {isEdited && (
          <button type="button" onClick={() => edit(undefined)}>
            Discard
          </button>
        )}
        {mayChange && (
          <button
            type="button"
            class="primary"
            disabled={!isEdited || isBehind || issues.length > 0 || action.isBusy}
            onClick={async () => setReviewed(await action.run(() => review(draft)))}
          >
            Save…
          </button>
        )}
      </div>
      {isBehind && (
        <div class="problem" role="alert">
          <span>The config has changed. Version {current.version} was saved while you edited.</span>
          <button type="button" onClick={() => edit(rebased(draft, current))}>
            Merge
          </button>
        </div>
      )}
      <Problem message={action.error} />
      <CodeEditor
        text={yaml}
        findings={findings}
        isReadOnly={!mayChange}
        onChange={(text) => edit({ base, yaml: text })}
        handle={editor}
      />
      <div class="issues" role="log" aria-label="Issues">
        {!isEdited && found.issues.length > 0 && found.yaml === yaml && (
          <p class="warning">
            This version stays in force. To save another, mend what is no longer valid in it.
          </p>
        )}
        {[...issues, ...findings.warnings].map((each, index) => (
          <button
            key={each.path + each.message}
            type="button"
            class="plain"
            data-status={index < issues.length ? "failed" : "stopped"}
            onClick={() => editor.current?.goTo(each)}
          >
            Line {each.line}: {each.path && `${each.path}: `}
            {each.message}
          </button>
        ))}
      </div>
      {reviewed && (
        <Review
          reviewed={reviewed}
          onSave={() => save(reviewed)}
          onClose={() => setReviewed(undefined)}
        />
      )}
    </section>
  );
}
