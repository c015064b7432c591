import type { VNode } from "preact";

const TONES: Record<string, string> = { "+": "done", "-": "failed" };

/** A unified diff, without its head. */
export function Diff({ patch }: { patch: string }): VNode {
  const lines = patch.replace(/^=+\n.*\n.*\n/, "").split("\n");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it.
    <pre class="diff" tabIndex={0}>
      {lines.map((line, index) => (
        <span key={index} data-status={TONES[line.charAt(0)]}>
          {line}
        </span>
      ))}
    </pre>
  );
}
