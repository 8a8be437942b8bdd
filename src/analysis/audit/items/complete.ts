import type { Run } from "../../../trace/run.js";
import type { Flag, Outcome } from "../types.js";
import { outcome, partialTrace } from "./outcome.js";

/** Did the run and every step end, with no event lost? */
export function complete(run: Run): Outcome {
  const flags: Flag[] = run.notes.filter(({ code }) => code !== "partial").map(({ text }) => ({ text }));
  let unchecked = partialTrace(run);
  if (run.source === "messages") unchecked = "A message log does not show whether anything was left out of it.";
  const isEmptyLog = run.source === "messages" && run.steps.length === 0;
  if (run.status === "unfinished" && !isEmptyLog) {
    const text = "The record stops before the run's end: the run was killed or is still going, or lines were cut off.";
    flags.push(run.steps.length > 0 ? { text, step: run.steps.length } : { text });
  }

  const wasStopped = run.status !== "ok" && run.status !== "unfinished";
  const retried = new Set(run.steps.map(({ retry_of }) => retry_of));
  // Work inside a tool that timed out or paused goes on, or stops, with nobody waiting for it.
  const givenUp = new Set<number | null>();
  for (const step of run.steps) {
    const isLeft = givenUp.has(step.inside_step) || retried.has(step.step);
    if (isLeft || step.error || (step.type === "tool_call" && step.paused)) givenUp.add(step.step);
    if (step.finished || isLeft) continue;
    const what = step.type === "tool_call" ? `The call to ${step.tool}` : "A call to the model";
    if (wasStopped) unchecked ??= "The run was stopped while a step was under way, so that step's end is unknown.";
    else flags.push({ text: `${what} began, and no end was recorded.`, step: step.step });
  }
  return outcome(flags, unchecked);
}
