import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count, textOf } from "../format.ts";

const SHOWN_CHARS = 5000;

/** Any JSON, as text. A long value is cut until it is asked for. */
export function Value({ label, value }: { label?: string; value: unknown }): VNode | null {
  const [isWhole, setIsWhole] = useState(false);
  if (value === undefined || value === null || value === "") return null;
  const text = textOf(value);
  const isCut = !isWhole && text.length > SHOWN_CHARS;
  return (
    <div class="value">
      {label && <h4>{label}</h4>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard must be able to scroll it. */}
      <pre tabIndex={0} class={typeof value === "string" ? "prose" : undefined}>
        {isCut ? text.slice(0, SHOWN_CHARS) : text}
      </pre>
      {isCut && (
        <button type="button" class="plain" onClick={() => setIsWhole(true)}>
          Show all {count(text.length)} characters
        </button>
      )}
    </div>
  );
}
