import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

interface Props<Item> {
  items: Item[];
  /** What the printer gets, where `items` leaves some out. */
  printed?: Item[];
  /** Of every row, in pixels. */
  height: number;
  label: string;
  /** The row to keep in view. */
  current: number;
  row(item: Item, index: number): VNode;
}

const BLOCK = 8;

/** A list that draws only the rows near the screen, and all of them for the printer. */
export function Rows<Item extends object>({ items, printed = items, height, label, current, row }: Props<Item>): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [block, setBlock] = useState(0);
  const [isPrinting, setPrinting] = useState(false);
  const measure = (): void => setBlock(Math.floor((box.current?.scrollTop ?? 0) / height / BLOCK));
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const name of ["beforeprint", "afterprint"])
      addEventListener(name, () => setPrinting(name === "beforeprint"), listening);
    return () => listening.abort();
  }, []);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element || current < 0) return;
    const { scrollTop, clientHeight } = element;
    const nearest = Math.min(Math.max(scrollTop, (current + 2) * height - clientHeight), (current - 1) * height);
    const isFar = Math.abs(nearest - scrollTop) > 3 * height;
    element.scrollTop = isFar ? current * height - clientHeight / 2 : nearest;
    measure();
  }, [current]);

  // While scrolling, a row that is handed back unchanged is not drawn again.
  const drawn = useMemo(() => new WeakMap<Item, VNode>(), [items, row]);
  const draw = (item: Item, index: number): VNode =>
    drawn.get(item) ?? (drawn.set(item, row(item, index)).get(item) as VNode);
  const span = Math.ceil(Math.max(screen.height, innerHeight) / height) + 3 * BLOCK;
  const first = isPrinting ? 0 : Math.max(0, Math.min((block - 1) * BLOCK, items.length - span));
  const shown = isPrinting ? printed : items.slice(first, first + span);
  return (
    <div class="rows" ref={box} onScroll={measure}>
      <ul
        aria-label={label}
        style={{ height: `${(isPrinting ? printed : items).length * height}px`, paddingTop: `${first * height}px` }}
      >
        {shown.map((item, index) => (
          <li
            key={first + index}
            style={{ height: `${height}px` }}
            aria-posinset={first + index + 1}
            aria-setsize={items.length}
          >
            {draw(item, first + index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
