import type { ComponentChildren, VNode } from "preact";

interface Props {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

function show(dialog: HTMLDialogElement | null): void {
  queueMicrotask(() => dialog?.showModal());
}

const close = ({ currentTarget }: Event): void =>
  (currentTarget as Element).closest("dialog")?.close();

export function Dialog({ title, onClose, children }: Props): VNode {
  return (
    <dialog ref={show} onClose={onClose} aria-label={title}>
      <div class="stack">
        <div class="line">
          <h2 class="grow">{title}</h2>
          <button type="button" class="plain" onClick={close}>
            Close
          </button>
        </div>
        {children}
      </div>
    </dialog>
  );
}
