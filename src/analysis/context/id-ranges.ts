// A request names its messages by ranges. These work on the ranges, so a long history costs no more than a short one.
import type { IdRange } from "../../trace/events.js";

export function holds(ranges: readonly IdRange[], id: number): boolean {
  return ranges.some(([first, last]) => first <= id && id <= last);
}

/** The place of message `id` in the request, from 0. */
export function positionOf(ranges: readonly IdRange[], id: number): number {
  let before = 0;
  for (const [first, last] of ranges) {
    if (first <= id && id <= last) return before + id - first;
    before += last - first + 1;
  }
  return -1;
}

/** The ids of `ranges` that `others` lacks, in order. */
export function without(ranges: readonly IdRange[], others: readonly IdRange[]): number[] {
  const sorted = others.toSorted((a, b) => a[0] - b[0]);
  const ids: number[] = [];
  for (const [first, last] of ranges) {
    let id = first;
    for (const [from, to] of sorted) {
      if (from > last) break;
      while (id < from) ids.push(id++);
      id = Math.max(id, to + 1);
    }
    while (id <= last) ids.push(id++);
  }
  return ids;
}

/** Those of the ascending `ids` that the ranges hold. */
export function* within(ids: readonly number[], ranges: readonly IdRange[]): Generator<number> {
  for (const [first, last] of ranges) {
    let low = 0;
    for (let high = ids.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((ids[middle] as number) < first) low = middle + 1;
      else high = middle;
    }
    for (; (ids[low] ?? Number.POSITIVE_INFINITY) <= last; low++) yield ids[low] as number;
  }
}
