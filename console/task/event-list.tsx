import type { VNode } from "preact";
import type { ShownEvent } from "../api/shapes.ts";
import { Windowed } from "../ui/windowed.tsx";
import { eventInWords } from "./event-words.ts";

interface Props {
  events: ShownEvent[];
  selected?: number;
  onSelect(seq: number): void;
}

export function EventList({ events, selected, onSelect }: Props): VNode {
  return (
    <Windowed label="Events" items={events} rowPx={30} keyOf={({ seq }) => seq}>
      {(event) => (
        <button
          type="button"
          class="row event-row"
          data-row
          aria-current={event.seq === selected}
          onClick={() => onSelect(event.seq)}
        >
          <span class="quiet small end">{event.seq}</span>
          <code class="cut">{event.type}</code>
          <span class="quiet cut">{eventInWords(event) ?? event.path}</span>
          <time class="quiet small wide-only end" title={event.at}>
            {new Date(event.at).toLocaleTimeString()}
          </time>
        </button>
      )}
    </Windowed>
  );
}
