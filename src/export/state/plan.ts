import type { Run } from "../../trace/run.js";
import { ROOT } from "../spans/span.js";
import type { Sent } from "./ledger.js";

export interface Plan {
  /** The steps to send now, and `ROOT`. */
  spans: Set<number>;
  /** What to record once they are accepted. */
  sent: Sent;
}

/**
 * Back ends keep the first span with an id, so one is sent only when it has ended or the run has gone `quiet`.
 * Null is a run that is still under way.
 */
export function planRun(run: Run, extent: number, before: Sent | null, quiet: boolean): Plan | null {
  const ended = run.status !== "unfinished";
  if (!ended && !quiet) return null;
  // Rotation has taken its first lines away, so its steps no longer have the numbers they were sent under.
  if (before && run.lost_events > (before.lost ?? 0))
    return { spans: new Set(), sent: { ...before, extent, waiting: undefined } };
  const all = [{ step: ROOT, finished: ended }, ...run.steps];
  // Lines that were missing have turned up, and may have moved any step.
  const known = before && run.lost_events === (before.lost ?? 0) ? before : null;
  const due = all.filter(({ step, finished }) => {
    if (!known || step > known.steps) return finished || quiet;
    return known.open?.includes(step) && (finished || (quiet && known.waiting));
  });
  const open = all.filter(({ finished }) => !finished).map(({ step }) => step);
  const sent: Sent = { extent, steps: run.steps.length };
  if (open.length > 0) sent.open = open;
  if (open.length > 0 && !quiet) sent.waiting = true;
  if (run.lost_events > 0) sent.lost = run.lost_events;
  return { spans: new Set(due.map(({ step }) => step)), sent };
}
