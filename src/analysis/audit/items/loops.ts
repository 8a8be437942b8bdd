import { OMITTED } from "../../../trace/events.js";
import { textCall } from "../../../trace/new-run.js";
import type { Run, ToolStep } from "../../../trace/run.js";
import { sortedCalls } from "../../compare/turns.js";
import type { Flag, Outcome } from "../types.js";
import { LEFT_OUT, outcome, unseenSteps } from "./outcome.js";
import { hasFailed } from "./tool-failure.js";

/** A second try, or a second look, is ordinary care. */
const TOO_OFTEN = 3;

interface Repeat {
  steps: ToolStep[];
  /** How many different calls and results the run had seen at the latest of them. */
  known: number;
}

/** Did the agent repeat a call without progress, or hit a limit? */
export function loops(run: Run): Outcome {
  const repeats = new Map<string, Repeat>();
  const idle: ToolStep[][] = [];
  let unchecked = unseenSteps(run);
  let hidden = 0;
  for (const step of run.steps) {
    if (step.type !== "tool_call" || step.decision_step === null || step.retry_of !== null || !step.finished) continue;
    if (step.input === OMITTED || step.output === OMITTED) {
      if (++hidden >= TOO_OFTEN) unchecked ??= LEFT_OUT;
      continue;
    }
    const call = sortedCalls([textCall(step.tool, step.input)]);
    const key = JSON.stringify([step.inside_step, call, step.output ?? step.error?.message]);
    const earlier = repeats.get(key);
    // Looking again after something new has happened is progress. Running into the same failure is not.
    const steps = earlier && (earlier.known === repeats.size || hasFailed(step)) ? earlier.steps : [];
    if (steps.at(-1)?.decision_step === step.decision_step) continue;
    if (steps.push(step) === TOO_OFTEN) idle.push(steps);
    repeats.set(key, { steps, known: repeats.size + (earlier ? 0 : 1) });
  }

  const flags = idle.map((steps): Flag => {
    const [first, , third] = steps as [ToolStep, ToolStep, ToolStep];
    const result = hasFailed(first) ? "failure" : "result";
    const text = `The agent called ${first.tool} ${steps.length} times from step ${first.step} on, with the same arguments and the same ${result}.`;
    return { text, step: third.step };
  });
  if (run.status === "step_limit") {
    const text = "The run was stopped at its limit of steps.";
    flags.push(run.steps.length > 0 ? { text, step: run.steps.length } : { text });
  }
  return outcome(flags, unchecked);
}
