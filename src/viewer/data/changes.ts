// A page that has the last data is sent only the runs and texts that it lacks.
import type { ListedRun, ViewData } from "./types.js";

export interface ViewChanges extends Omit<ViewData, "runs"> {
  /** A number is the place of a run that the page has. */
  runs: (ListedRun | number)[];
  /** How much of the page's pool stays. `pool` follows it. */
  kept?: number;
}

export function changesSince(before: ViewData, now: ViewData): ViewChanges {
  const places = new Map(before.runs.map((run, place) => [run, place]));
  let kept = 0;
  while (kept < before.pool.length && before.pool[kept] === now.pool[kept]) kept++;
  return { ...now, runs: now.runs.map((run) => places.get(run) ?? run), pool: now.pool.slice(kept), kept };
}

/** Whole data are changes too, that keep nothing. */
export function withChanges(before: ViewData | null, { runs, pool, kept = 0, ...rest }: ViewChanges): ViewData {
  return {
    ...rest,
    runs: runs.map((run) => (typeof run === "number" ? (before?.runs[run] as ListedRun) : run)),
    pool: (before?.pool.slice(0, kept) ?? []).concat(pool),
  };
}
