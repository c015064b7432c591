import type { VNode } from "preact";
import type { ShownEvent } from "../api/shapes.ts";
import { Windowed } from "../ui/windowed.tsx";

interface Props {
  events: ShownEvent[];
  selected?: number;
  onSelect(seq: number): void;
}

export function EventList({ events, selected, onSelect }: Props): VNode {
  return (
    <Windowed label="Events" items={events} rowPx={30} keyOf={({ seq }) => seq}>
      {({ seq, type, path, at }) => (
        <button
          type="button"
          class="row event-row"
          data-row
          aria-current={seq === selected}
          onClick={() => onSelect(seq)}
        >
          <span class="quiet small end">{seq}</span>
          <code class="cut">{type}</code>
          <span class="quiet cut">{path}</span>
          <time class="quiet small wide-only end" title={at}>
            {new Date(at).toLocaleTimeString()}
          </time>
        </button>
      )}
    </Windowed>
  );
}
