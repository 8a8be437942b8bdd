import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { Run } from "../../trace/run.js";

/** Throws where the recording cannot stand in for the models and tools, up to step `from` if it is given. */
export function checkRecording(run: Run, from?: number): void {
  const refuse = (problem: string, fix: string): never => {
    throw new DecisionTracerError({ code: "not_replayable", problem, fix });
  };
  const again = "Record it again, with the tracer passed where the agent is invoked.";
  if (run.excluded.length > 0) {
    const switches = run.excluded.map((name) => `include_${name} = false`).join(", ");
    refuse(
      `This run cannot be replayed: it was recorded without its text (${switches}).`,
      "Record it again with those switches on.",
    );
  }
  if (run.lost_events > 0) refuse(`This run cannot be replayed: ${run.lost_events} of its events are missing.`, again);
  const decisions = run.steps.filter((step) => step.type === "llm_decision");
  if (decisions.length === 0) refuse("This run has no model call to replay.", "Choose another with --run.");
  if (run.notes.some(({ code }) => code === "partial") || decisions.some(({ request }) => !request)) {
    refuse("This run cannot be replayed: the tracer saw only a part of it.", again);
  }
  if (run.resume) {
    refuse(
      "This run continues a paused one, whose state is not in the trace.",
      "Replay the run that paused, or ask one of its steps again with: decision-tracer whatif",
    );
  }
  const cut = run.source === "trace" && (run.status === "unfinished" || run.status === "aborted");
  const last = run.steps.findLast(({ inside_step }) => inside_step === null)?.step ?? 1;
  if (from === undefined) {
    if (cut)
      refuse(
        `This run is ${run.status}, so there is no whole recording to match.`,
        `Go on live from its last step with: --from ${last}`,
      );
    return;
  }
  let step = run.steps[from - 1];
  if (!step) refuse(`This run has no step ${from}.`, `Give --from a step from 1 to ${run.steps.length}.`);
  while (step?.inside_step) step = run.steps[step.inside_step - 1];
  if (step && step.step !== from) {
    refuse(
      `Step ${from} ran inside the tool call of step ${step.step}.`,
      `Execute that tool again with: --from ${step.step} --live-tools`,
    );
  }
}
