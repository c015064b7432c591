import type { ComponentChildren, VNode } from "preact";

interface Props {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

function show(dialog: HTMLDialogElement | null): void {
  queueMicrotask(() => dialog?.showModal());
}

export function Dialog({ title, onClose, children }: Props): VNode {
  return (
    <dialog ref={show} onClose={onClose} aria-label={title}>
      <div class="stack">
        <form method="dialog" class="line">
          <h2 class="grow">{title}</h2>
          <button type="submit" class="plain">
            Close
          </button>
        </form>
        {children}
      </div>
    </dialog>
  );
}
