import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import { isObject, type Json } from "../../src/util/json.ts";
import { clip, count, textOf } from "../format.ts";

/** Each text is cut on its own, so that a long one cannot push the next field out of sight. */
const SHOWN_CHARS = 240;
const SHOWN_LINES = 4;
/** Below this depth JSON is easier to follow than more fields. */
const DEEPEST = 4;

/** A JSON value as labelled fields, with the JSON itself a click away. */
export function Fields({ label, value }: { label: string; value: Json | undefined }): VNode | null {
  const [isRaw, setIsRaw] = useState(false);
  if (value === undefined || value === null) return null;
  return (
    <section class="value" aria-label={label}>
      <div class="line">
        <h4 class="grow">{label}</h4>
        <button
          type="button"
          class="link small"
          aria-pressed={isRaw}
          onClick={() => setIsRaw(!isRaw)}
        >
          {isRaw ? "Show fields" : "Show JSON"}
        </button>
      </div>
      {isRaw ? (
        <pre class="whole">{JSON.stringify(value, null, 2)}</pre>
      ) : (
        <Field value={value} depth={0} />
      )}
    </section>
  );
}

function Field({ value, depth }: { value: Json; depth: number }): VNode {
  if (value === null) return <i class="quiet">none</i>;
  if (typeof value !== "object" || depth >= DEEPEST) return <LongText text={textOf(value)} />;
  const fields = Object.entries(value);
  if (fields.length === 0) return <i class="quiet">empty</i>;
  return (
    <dl class="fields">
      {fields.map(([name, inner], index) => (
        <Fragment key={name}>
          <dt>{isObject(value) ? name : index + 1}</dt>
          <dd>
            <Field value={inner} depth={depth + 1} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** Text that shows its beginning, and the rest on request. */
export function LongText({ text }: { text: string }): VNode {
  const [isWhole, setIsWhole] = useState(false);
  const beginning = clip(text.split("\n", SHOWN_LINES).join("\n"), SHOWN_CHARS);
  if (text === "") return <i class="quiet">empty</i>;
  return (
    <span>
      <bdi class="prose">{isWhole ? text : beginning}</bdi>{" "}
      {beginning !== text && (
        <button type="button" class="link small" onClick={() => setIsWhole(!isWhole)}>
          {isWhole ? "Show less" : `Show all ${count(text.length)} characters`}
        </button>
      )}
    </span>
  );
}
