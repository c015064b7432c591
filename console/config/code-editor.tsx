import { yaml } from "@codemirror/lang-yaml";
import { syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import type { Ref, VNode } from "preact";
import { useEffect, useImperativeHandle, useLayoutEffect, useRef } from "preact/hooks";
import type { Located } from "../api/shapes.ts";
import type { Findings } from "./use-findings.ts";

export interface EditorHandle {
  goTo(place: Located): void;
}

interface Props {
  text: string;
  findings: Findings;
  isReadOnly: boolean;
  onChange(text: string): void;
  handle: Ref<EditorHandle>;
}

const THEME = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "20px" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--quiet)", border: "0" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "#8881" },
  ".cm-cursor": { borderColor: "var(--ink)" },
  ".cm-selectionBackground": { background: "#6878ff44 !important" },
  ".cm-tooltip, .cm-panels": { background: "var(--sunken)", color: "var(--ink)" },
  ".cm-button, .cm-textfield": { background: "var(--surface)", color: "var(--ink)" },
  // CodeMirror's own underline is a data URL, which the console's policy forbids.
  ".cm-lintRange.cm-lintRange": { backgroundImage: "none", textDecoration: "underline wavy" },
  ".cm-lintRange.cm-lintRange-error": { textDecorationColor: "var(--bad)" },
  ".cm-lintRange.cm-lintRange-warning": { textDecorationColor: "var(--warn)" },
  ".tok-propertyName": { color: "var(--accent)" },
  ".tok-string": { color: "var(--good)" },
  ".tok-comment": { color: "var(--quiet)", fontStyle: "italic" },
  ".tok-labelName, .tok-keyword, .tok-typeName": { color: "var(--warn)" },
});

export function CodeEditor({ text, findings, isReadOnly, onChange, handle }: Props): VNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(onChange);
  latest.current = onChange;

  function stateWith(doc: string, anchor = 0): EditorState {
    const extensions = [
      basicSetup,
      yaml(),
      syntaxHighlighting(classHighlighter),
      THEME,
      EditorState.readOnly.of(isReadOnly),
      EditorView.contentAttributes.of({ "aria-label": "Config, as YAML", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) latest.current(state.doc.toString());
      }),
    ];
    return EditorState.create({
      doc,
      extensions,
      selection: { anchor: Math.min(anchor, doc.length) },
    });
  }

  useLayoutEffect(() => {
    // In a shadow tree CodeMirror needs no inline styles, which the console's policy forbids.
    const root = host.current?.attachShadow({ mode: "open" });
    view.current = new EditorView({ root, parent: root, state: stateWith(text) });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (!state || state.doc.toString() === text) return;
    // Text that was not typed here may hold a colleague's change, so undo must not reach back past it.
    view.current?.setState(stateWith(text, state.selection.main.anchor));
  }, [text]);

  useEffect(() => {
    const state = view.current?.state;
    if (!state) return;
    const marks = [
      ...findings.issues.map((issue) => markOf(issue, "error", state.doc)),
      ...findings.warnings.map((warning) => markOf(warning, "warning", state.doc)),
    ];
    view.current?.dispatch(setDiagnostics(state, marks));
  }, [findings]);

  useImperativeHandle(handle, () => ({
    goTo(place) {
      if (!view.current) return;
      const { from } = markOf(place, "info", view.current.state.doc);
      const effects = EditorView.scrollIntoView(from, { y: "center" });
      view.current.dispatch({ selection: { anchor: from }, effects });
      view.current.focus();
    },
  }));
  return <div class="editor" ref={host} />;
}

function markOf(found: Located, severity: Diagnostic["severity"], doc: Text): Diagnostic {
  const { from, to } = doc.line(Math.min(found.line, doc.lines));
  return { from: Math.min(from + found.column - 1, to), to, severity, message: found.message };
}
