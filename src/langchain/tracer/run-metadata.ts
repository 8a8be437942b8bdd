import type { StatedHarness } from "../../record/run-recorder.js";

const KEY = "decision_tracer";
// Under a symbol, the prompt and schemas stay out of every other handler's copy of the metadata.
const DETAILS = Symbol.for("decision-tracer.harness");

/** Metadata that tells any tracer an agent's harness before its first model call. */
export function harnessMetadata(harness: StatedHarness): Record<string, unknown> {
  return { [KEY]: { model: harness.model, [DETAILS]: harness } };
}

export interface RunLabels {
  metadata: Record<string, unknown> | undefined;
  thread_id: string | undefined;
  harness: StatedHarness | undefined;
}

const FRAMEWORK_KEY = /^(?:ls_|lc_|langgraph_|__pregel|checkpoint_(?:ns|id)$|versions$|thread_id$|decision_tracer$)/;

/** Splits a run's metadata into the user's own, the thread and the stated harness. */
export function readMetadata(all: Record<string, unknown> = {}): RunLabels {
  const own = Object.entries(all).filter(([key]) => !FRAMEWORK_KEY.test(key));
  return {
    metadata: own.length > 0 ? Object.fromEntries(own) : undefined,
    thread_id: all.thread_id == null ? undefined : String(all.thread_id),
    harness: (all[KEY] as { [DETAILS]?: StatedHarness } | undefined)?.[DETAILS],
  };
}
