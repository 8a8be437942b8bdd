// Which runs the list shows, and in what order.

import { fold } from "../../../analysis/evidence/match.js";
import { groupBy } from "../../../analysis/group-by.js";
import { matchesFilter } from "../../../analysis/run-filter.js";
import { tokenTotal } from "../../../analysis/wording/units.js";
import type { Entry } from "../library.js";
import { outcomeOf } from "../parts/badges.js";
import type { Route } from "../route.js";

type RunRow = { group: [Entry, ...Entry[]] } | { entry: Entry; isRepeat: boolean };

export const WITH_FAILED_STEP = "with a failed step";
const SORTS: Record<string, (entry: Entry) => number | string | null> = {
  task: ({ task }) => task.task_id,
  outcome: (entry) => outcomeOf(entry)[0],
  model: ({ model }) => model,
  steps: ({ total_steps }) => total_steps,
  time: ({ total_latency_ms }) => total_latency_ms,
  tokens: ({ usage }) => tokenTotal(usage),
  cost: ({ cost_usd }) => cost_usd,
  started: ({ started_at }) => started_at,
};
const { compare } = new Intl.Collator(undefined, { numeric: true });

export function findRuns(entries: Entry[], { q = "", model, status, tool }: Route): Entry[] {
  const text = q.trim();
  const isNamed = ({ trace_id, model, task }: Entry): boolean =>
    trace_id.startsWith(text) || task.task_id === text || fold(model ?? "").includes(fold(text));
  return entries.filter(
    (entry) =>
      (!model || entry.model === model) &&
      (!status || (status === WITH_FAILED_STEP ? entry.failed_steps > 0 : outcomeOf(entry)[0] === status)) &&
      (!tool || entry.tool_sequence.includes(tool)) &&
      (!text || isNamed(entry) || matchesFilter(entry.open(), { text })),
  );
}

/** `sort` is a column, after a minus for descending. Unknown values come last either way. */
export function runRows(entries: Entry[], sort: string, isGrouped: boolean): RunRow[] {
  const name = sort.replace(/^-/, "");
  const keyOf = (Object.hasOwn(SORTS, name) && SORTS[name]) || (() => null);
  const sign = sort.startsWith("-") ? -1 : 1;
  const sorted = entries.toSorted((first, second) => {
    const [a, b] = [keyOf(first), keyOf(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" ? a - Number(b) : compare(a, String(b)));
  });
  return groupBy(sorted, (entry) => (isGrouped ? entry.task : entry)).flatMap((group): RunRow[] =>
    group[0].task.runs.length > 1 && isGrouped
      ? [{ group }, ...group.map((entry) => ({ entry, isRepeat: true }))]
      : [{ entry: group[0], isRepeat: false }],
  );
}
