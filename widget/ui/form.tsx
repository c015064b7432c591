import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Json, JsonObject } from "../../src/util/json.ts";
import type { Settings } from "../settings.ts";
import { valueInWords } from "./card.tsx";
import { type Field, valueOfField } from "./fields.ts";
import { labelOf } from "./words.ts";

interface Props {
  fields: Field[];
  /** The names of the fields that were refused. Each refusal gives a new list. */
  unfit: string[];
  settings: Settings;
  isSent: boolean;
  onSubmit(value: JsonObject): void;
}

export function Form({ fields, unfit, settings, isSent, onSubmit }: Props): VNode {
  const form = useRef<HTMLFormElement>(null);
  // The focus brings the field into view in a long form, and has a screen reader read its label.
  useLayoutEffect(() => {
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [unfit]);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const entries = new FormData(event.currentTarget as HTMLFormElement);
    const value: JsonObject = {};
    for (const field of fields) {
      const given = valueOfField(field, String(entries.get(inputNameOf(field)) ?? "").trim());
      if (given !== undefined) value[field.name] = given;
    }
    onSubmit(value);
  }

  return (
    <form ref={form} class="approval form" onSubmit={submit}>
      {fields.map((field) => (
        // biome-ignore lint/a11y/noLabelWithoutControl: `Control` draws one.
        <label key={field.name} data-type={field.type}>
          <span>
            {textIn(field.schema.title) ?? labelOf(field.name, settings)}
            {!field.isRequired && field.type !== "boolean" && (
              <small> {settings.strings.optional}</small>
            )}
          </span>
          <Control field={field} settings={settings} isUnfit={unfit.includes(field.name)} />
          {unfit.includes(field.name) && <small class="unfit">{settings.strings.unfitField}</small>}
          {textIn(field.schema.description) && <small>{field.schema.description}</small>}
        </label>
      ))}
      <fieldset disabled={isSent}>
        <button type="submit" class="primary">
          {settings.strings.submit}
        </button>
      </fieldset>
    </form>
  );
}

/** A control's name becomes a property of its form, and would hide one such as `style` or `remove`. */
const inputNameOf = ({ name }: Field): string => `field ${name}`;

const textIn = (value: Json | undefined): string | undefined =>
  typeof value === "string" ? value : undefined;
const numberIn = (value: Json | undefined): number | undefined =>
  typeof value === "number" ? value : undefined;

const INPUT_TYPES = { email: "email", date: "date", uri: "url" } as const;

interface ControlProps {
  field: Field;
  settings: Settings;
  isUnfit: boolean;
}

/** The browser checks what it can of the schema, and says what is wrong in the customer's language. */
function Control({ field, settings, isUnfit }: ControlProps): VNode {
  const { type, choices, schema } = field;
  const named = { name: inputNameOf(field), "aria-invalid": isUnfit || undefined };
  const shared = { ...named, required: field.isRequired };
  if (type === "boolean") return <input type="checkbox" {...named} />;
  if (type === "choice") {
    return (
      <select {...shared}>
        <option value="" />
        {choices.map((choice, index) => (
          <option key={index} value={index}>
            {valueInWords(choice, settings)}
          </option>
        ))}
      </select>
    );
  }
  if (type !== "string") {
    const range = { min: numberIn(schema.minimum), max: numberIn(schema.maximum) };
    return <input {...shared} {...range} type="number" step={type === "integer" ? 1 : "any"} />;
  }
  const inputType = Object.entries(INPUT_TYPES).find(([format]) => format === schema.format)?.[1];
  const pattern = textIn(schema.pattern);
  const checks = {
    minLength: numberIn(schema.minLength),
    maxLength: numberIn(schema.maxLength),
    // A schema's pattern may match anywhere, and an input's must match all.
    pattern: pattern && `.*(?:${pattern}).*`,
  };
  return <input {...shared} {...checks} type={(inputType ?? "text") as "text"} dir="auto" />;
}
