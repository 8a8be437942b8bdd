// As much of a run as its line in a list needs. Every `Run` is one, and a reader can get one without parsing.
import type { Reply } from "./chat.js";
import type { DecisionStep, Run, ToolStep } from "./run.js";

export interface RunOutline
  extends Pick<Run, "trace_id" | "task" | "model" | "scripted" | "status" | "started_at" | "ended_at"> {
  steps: (DecisionOutline | Pick<ToolStep, "type">)[];
}

/** What `list --json` and the filters by label need besides. */
export type RunDetails = Pick<
  Run,
  "harness" | "final_output" | "error" | "tags" | "task_id" | "trial" | "reward" | "lost_events"
>;

export interface DecisionOutline extends Pick<DecisionStep, "type" | "model" | "started_at" | "inside_step"> {
  reply: Pick<Reply, "model" | "usage"> | null;
}

/** The decision that stands for the run: the agent's own first one, else a subagent's. */
export function leadingDecision<Decision extends DecisionOutline>(decisions: Decision[]): Decision | undefined {
  return decisions.find((step) => step.inside_step === null) ?? decisions[0];
}

/** The model that a decision asked for, else the one that answered. */
export function modelOf({ model, reply }: DecisionOutline): string | null {
  return model ?? reply?.model ?? null;
}
