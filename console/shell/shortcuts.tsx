import { Fragment, type VNode } from "preact";
import { PAGES } from "../pages/index.ts";
import { Dialog } from "../ui/dialog.tsx";

const KEYS = [
  ...PAGES.map(({ title }, index) => [`${index}`, title]),
  ["j", "Next row"],
  ["k", "Previous row"],
  ["Enter", "Open the row, or send the message"],
  ["/", "Go to the search or message box"],
  ["Esc", "Leave a box, or close a panel"],
  ["t", "Light or dark"],
  ["?", "This list"],
];

export function Shortcuts({ onClose }: { onClose(): void }): VNode {
  return (
    <Dialog title="Shortcuts" onClose={onClose}>
      <dl class="facts">
        {KEYS.map(([key, meaning]) => (
          <Fragment key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}
