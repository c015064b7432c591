import type { VNode } from "preact";

interface Props {
  label: string;
  options: [value: string, title: string][];
  value: string;
  onChange(value: string): void;
}

export function Choice({ label, options, value, onChange }: Props): VNode {
  return (
    <label class="field">
      {label}
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([each, title]) => (
          <option key={each} value={each}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}
