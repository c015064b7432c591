import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

interface Props<Item> {
  label: string;
  items: Item[];
  rowPx: number;
  keyOf(item: Item): string | number;
  onNearEnd?(): void;
  children(item: Item): VNode;
}

const SPARE_ROWS = 15;

/** A scrolling list that draws only the rows in view, so its length costs nothing. */
export function Windowed<Item>(props: Props<Item>): VNode {
  const { label, items, rowPx, keyOf, onNearEnd, children } = props;
  const [topRow, setTopRow] = useState(0);
  const first = Math.max(0, Math.min(topRow, items.length) - SPARE_ROWS);
  const end = topRow + Math.ceil(innerHeight / rowPx) + SPARE_ROWS;
  useEffect(() => {
    if (end >= items.length) onNearEnd?.();
  }, [end, items.length]);

  const sizes = { height: `${items.length * rowPx}px`, paddingTop: `${first * rowPx}px` };
  return (
    <div
      class="windowed"
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / rowPx))}
    >
      <ul aria-label={label} style={sizes}>
        {items.slice(first, end).map((item) => (
          <li key={keyOf(item)} style={{ height: `${rowPx}px` }}>
            {children(item)}
          </li>
        ))}
      </ul>
    </div>
  );
}
