import type { Run } from "../trace/run.js";

/**
 * The tools that the agent chose, in order: also a call that was rejected or never ran, and one that a graph's code
 * made. Parallel calls stand as the model wrote them, however they were scheduled. `nested` adds those of subagents.
 */
export function toolSequence({ steps }: Run, { nested = false } = {}): string[] {
  return steps.flatMap((step) => {
    if (step.inside_step !== null && !nested) return [];
    if (step.type === "llm_decision") return step.error ? [] : step.calls.map(({ tool }) => tool);
    return step.decision_step === null && step.retry_of === null ? [step.tool] : [];
  });
}
