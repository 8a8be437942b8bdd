import type { IdRange } from "./events.js";

/** Adds `id` to the list, growing the last entry where that is a range which `id` continues. */
export function pushId<Other extends object>(list: (IdRange | Other)[], id: number): void {
  const last = list[list.length - 1];
  if (Array.isArray(last) && last[1] === id - 1) last[1] = id;
  else list.push([id, id]);
}

export function expandRanges(ranges: readonly IdRange[]): number[] {
  const ids: number[] = [];
  for (const [first, last] of ranges) for (let id = first; id <= last; id++) ids.push(id);
  return ids;
}
