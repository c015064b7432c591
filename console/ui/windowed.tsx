import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props<Item> {
  label: string;
  items: Item[];
  rowPx: number;
  keyOf(item: Item): string | number;
  onNearEnd?(): void;
  /** A list that is drawn again under this name opens where it was left. */
  place?: string;
  children(item: Item): VNode;
}

const SPARE_ROWS = 15;

/** The row at the top of the view, and how far it is scrolled out. */
type Anchor = { key: string | number; offsetPx: number };

const places = new Map<string | undefined, Anchor | undefined>();

/** A scrolling list that draws only the rows in view, so its length costs nothing. */
export function Windowed<Item>(props: Props<Item>): VNode {
  const { label, items, rowPx, keyOf, onNearEnd, place, children } = props;
  const [topRow, setTopRow] = useState(0);
  const first = Math.max(0, Math.min(topRow, items.length) - SPARE_ROWS);
  const end = topRow + Math.ceil(innerHeight / rowPx) + SPARE_ROWS;
  useEffect(() => {
    if (end >= items.length) onNearEnd?.();
  }, [end, items.length]);

  // When rows come or go above the view, the list is scrolled so that the same ones stay in it.
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = useRef(places.get(place));
  useLayoutEffect(() => {
    const { key, offsetPx = 0 } = anchor.current ?? {};
    const row = key === undefined ? -1 : items.findIndex((item) => keyOf(item) === key);
    if (row >= 0 && row !== topRow) scroller.current?.scrollTo(0, row * rowPx + offsetPx);
  }, [items]);

  function onScroll({ currentTarget }: Event): void {
    const { scrollTop } = currentTarget as HTMLElement;
    const row = Math.floor(scrollTop / rowPx);
    const item = scrollTop > 0 ? items[row] : undefined;
    anchor.current = item && { key: keyOf(item), offsetPx: scrollTop % rowPx };
    if (place) places.set(place, anchor.current);
    setTopRow(row);
  }

  const sizes = { height: `${items.length * rowPx}px`, paddingTop: `${first * rowPx}px` };
  return (
    <div class="windowed" ref={scroller} onScroll={onScroll}>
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
