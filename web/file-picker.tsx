import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { ACCEPT } from "./attach.ts";

interface Props {
  label: string;
  class: string;
  onPick(files: File[]): void;
  children: ComponentChildren;
}

export function FilePicker({ label, onPick, children, ...props }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  function onChange(): void {
    onPick([...(input.current?.files ?? [])]);
    // The same file can then be picked again.
    if (input.current) input.current.value = "";
  }
  return (
    <>
      <input ref={input} type="file" accept={ACCEPT} multiple hidden onChange={onChange} />
      <button
        type="button"
        {...props}
        aria-label={label}
        title={label}
        onClick={() => input.current?.click()}
      >
        {children}
      </button>
    </>
  );
}
