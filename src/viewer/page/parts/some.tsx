import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../../analysis/wording/units.js";

const MORE = 200;

/** The first items, and a button for more where there are any. */
export function useSome<Item>(items: Item[], first: number): [shown: Item[], more: ComponentChild] {
  const [extra, setExtra] = useState(0);
  const left = items.length - first - extra;
  const more: VNode | false = left > 0 && (
    <button type="button" class="link more" onClick={() => setExtra(extra + MORE)}>
      Show {left > MORE ? `${MORE} of ${count(left)}` : left} more
    </button>
  );
  return [items.slice(0, first + extra), more];
}
