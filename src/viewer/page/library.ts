import type { ComparedRun, TaskComparison } from "../../analysis/compare/types.js";
import type { Run } from "../../trace/run.js";
import { unpackRun } from "../data/packed-run.js";
import type { ListedRun, ViewData } from "../data/types.js";

export interface Entry extends ListedRun, Pick<ComparedRun, "passed" | "answer"> {
  /** The place among all runs, oldest first. */
  order: number;
  task: TaskComparison;
  /** Unpacks the run on first use. */
  open(): Run;
}

export interface Library extends Omit<ViewData, "runs" | "pool"> {
  isLive: boolean;
  entries: Map<string, Entry>;
}

export function libraryOf({ runs, pool, ...rest }: ViewData, isLive: boolean): Library {
  const compared = new Map(
    rest.comparison.tasks.flatMap((task) =>
      task.runs.map(({ trace_id, passed, answer }) => [trace_id, { task, passed, answer }] as const),
    ),
  );
  const entries = new Map<string, Entry>();
  for (const [order, listed] of runs.entries()) {
    const facts = compared.get(listed.trace_id);
    let run: Run | undefined;
    const open = (): Run => (run ??= unpackRun(listed.packed, pool));
    if (facts) entries.set(listed.trace_id, { ...listed, ...facts, order, open });
  }
  return { ...rest, isLive, entries };
}
