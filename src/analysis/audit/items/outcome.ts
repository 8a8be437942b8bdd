import type { Run } from "../../../trace/run.js";
import type { Flag, Outcome } from "../types.js";

export const LEFT_OUT = "The tracer was set to leave out the text that would show it.";
export const LOST = "Some of the run's events are missing.";

export function outcome(flags: Flag[], unchecked: string | undefined): Outcome {
  return unchecked === undefined ? { flags } : { flags, unchecked };
}

export function partialTrace({ notes }: Run): string | undefined {
  const isPartial = notes.some(({ code }) => code === "partial");
  return isPartial ? "The trace is partial: the tracer saw only one part of the agent." : undefined;
}

/** Why the run may have had steps that the trace lacks. */
export function unseenSteps(run: Run): string | undefined {
  return partialTrace(run) ?? (run.lost_events > 0 ? LOST : undefined);
}
