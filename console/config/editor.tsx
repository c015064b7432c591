import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { send } from "../api/client.ts";
import type { Located } from "../api/shapes.ts";
import { useAction } from "../hooks/use-action.ts";
import { Problem } from "../ui/states.tsx";

interface Props {
  current: { version: string; yaml: string };
  mayChange: boolean;
  onSaved(): void;
}

type Findings = Record<"issues" | "warnings", Located[]>;

const NO_FINDINGS: Findings = { issues: [], warnings: [] };
const CHECK_AFTER_MS = 400;
const LINE_PX = 20;

/** Outlives the page, so that a look at another one loses no edit. `version` is what it began from. */
let kept: Props["current"] | undefined;

export function Editor({ current, mayChange, onSaved }: Props): VNode {
  const [draft, setDraft] = useState(kept);
  const { version, yaml } = draft ?? current;
  const { issues, warnings } = useFindings(yaml);
  const action = useAction();
  const scroller = useRef<HTMLDivElement>(null);
  const lines = yaml.split("\n");

  function edit(text: string | undefined): void {
    kept = text === undefined ? undefined : { version, yaml: text };
    action.clear();
    setDraft(kept);
  }

  async function save(): Promise<void> {
    if (!(await action.run(() => send("PUT", "/v1/config", { yaml, version })))) return;
    edit(undefined);
    onSaved();
  }

  return (
    <section class="panel">
      <div class="panel-head line">
        <h2 class="grow cut">
          Version {version}
          {draft && ", edited"}
        </h2>
        {draft && (
          <button type="button" onClick={() => edit(undefined)}>
            Discard
          </button>
        )}
        {mayChange && (
          <button
            type="button"
            class="primary"
            disabled={!draft || issues.length > 0 || action.isBusy}
            onClick={save}
          >
            Save
          </button>
        )}
      </div>
      <Problem message={action.error} />
      <div class="editor" ref={scroller} style={{ "--line-px": `${LINE_PX}px` }}>
        <pre class="numbers" aria-hidden="true">
          {lines.map((_line, index) => index + 1).join("\n")}
        </pre>
        <div class="text">
          <pre aria-hidden="true">{`${yaml}\n`}</pre>
          {[...Map.groupBy(issues, ({ line }) => line)].map(([line, found]) => (
            <pre
              key={line}
              class="mark"
              aria-hidden="true"
              style={{ top: `${(line - 1) * LINE_PX}px` }}
            >
              {lines[line - 1]}
              <i>{found.map(({ message }) => message).join(" ")}</i>
            </pre>
          ))}
          <textarea
            aria-label="Config, as YAML"
            wrap="off"
            spellcheck={false}
            autocapitalize="none"
            readOnly={!mayChange}
            value={yaml}
            onInput={(event) => edit(event.currentTarget.value)}
          />
        </div>
      </div>
      <div class="issues" role="log" aria-label="Issues">
        {[...issues, ...warnings].map(({ line, path, message }, index) => (
          <button
            key={path + message}
            type="button"
            class={index < issues.length ? "plain" : "plain warning"}
            onClick={() => scroller.current?.scrollTo(0, (line - 4) * LINE_PX)}
          >
            Line {line}: {path && `${path}: `}
            {message}
          </button>
        ))}
      </div>
    </section>
  );
}

/** If the check cannot be made, there are none: saving checks again. */
function useFindings(yaml: string): Findings {
  const [findings, setFindings] = useState(NO_FINDINGS);
  useEffect(() => {
    const aborter = new AbortController();
    const { signal } = aborter;
    const timer = setTimeout(async () => {
      const checked = await send<Findings>("POST", "/v1/config/check", {
        body: { yaml },
        signal,
      });
      if (!signal.aborted) setFindings(checked.ok ? checked.value : NO_FINDINGS);
    }, CHECK_AFTER_MS);
    return () => {
      clearTimeout(timer);
      aborter.abort();
    };
  }, [yaml]);
  return findings;
}
