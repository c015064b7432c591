import type { ComponentChildren, VNode } from "preact";
import type { Result } from "../api/client.ts";
import { useAction } from "../hooks/use-action.ts";
import { Dialog } from "./dialog.tsx";
import { Problem } from "./states.tsx";

interface Props {
  title: string;
  /** The words on the button that does it. */
  verb: string;
  onConfirm(): Promise<Result<unknown>> | Result<unknown>;
  onClose(): void;
  children?: ComponentChildren;
}

/** Asks before something is done. If that fails, the dialog stays, and says why. */
export function Confirm({ title, verb, onConfirm, onClose, children }: Props): VNode {
  const action = useAction();
  async function confirm(event: MouseEvent): Promise<void> {
    // This is the second half of the double click that opened the dialog.
    if (event.detail > 1) return;
    if (await action.succeeds(onConfirm)) onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Problem message={action.error} />
      <div class="line">
        <button type="button" class="primary" disabled={action.isBusy} onClick={confirm}>
          {verb}
        </button>
        <button type="button" onClick={onClose}>
          Go back
        </button>
      </div>
    </Dialog>
  );
}
