import { OMITTED } from "../../trace/events.js";
import type { Run, ToolStep } from "../../trace/run.js";
import { hasFailed } from "../audit/items/tool-failure.js";
import { excerpt } from "../chain/excerpt.js";
import type { RunSummary } from "../chain/types.js";
import { plainText } from "../text-pattern.js";
import { type Turn, turnsOf } from "./turns.js";
import type { ComparedRun } from "./types.js";

/** What a comparison keeps of a run, so that it can take more runs than fit in memory. */
export interface Digest
  extends ComparedRun,
    Pick<RunSummary, "scripted" | "usage" | "cost_usd" | "total_steps" | "total_latency_ms" | "tool_sequence"> {
  /** Equal for runs of one task. */
  taskKey: string;
  /** The key that the run would have without a `task_id`. */
  textKey: string;
  task_id: string;
  task: string | null;
  tool_errors: number;
  turns: Turn[];
  /** The whole answer, without case, punctuation or spacing. */
  answerKey: string;
}

const ANSWER_LENGTH = 160;
/** Rewards are sums of floats. */
export const PASS = 1 - 1e-6;

export function digestOf(run: Run, summary: RunSummary, expected?: (answer: string) => boolean): Digest {
  const {
    trace_id,
    model,
    trial,
    status,
    scripted,
    usage,
    cost_usd,
    total_steps,
    total_latency_ms,
    tool_sequence,
    final_output,
  } = summary;
  const task = summary.task === OMITTED ? null : summary.task;
  // Format 1 records which calls failed. Other logs seldom do, so there the result's words count too.
  const isError = (step: ToolStep): boolean => (run.source === "trace" ? step.error !== null : hasFailed(step));
  const passed = expected
    ? status === "ok" && expected(final_output ?? "")
    : run.reward === null
      ? null
      : run.reward >= PASS;
  return {
    ...{
      trace_id,
      model,
      trial,
      status,
      passed,
      scripted,
      usage,
      cost_usd,
      total_steps,
      total_latency_ms,
      tool_sequence,
    },
    // A live replay was partly copied and perhaps edited, so it is no repeat of its task.
    taskKey: run.replay_of ? trace_id : taskKeyOf(run),
    textKey: run.replay_of ? trace_id : taskKeyOf({ ...run, task_id: null }),
    task_id: run.replay_of
      ? `replay ${trace_id.slice(0, 8)}`
      : (run.task_id ?? (task === null ? trace_id : excerpt(task))),
    task: task && excerpt(task),
    answer: final_output && excerpt(final_output, ANSWER_LENGTH),
    answerKey: plainText(final_output ?? ""),
    tool_errors: run.steps.filter((step) => step.type === "tool_call" && isError(step)).length,
    turns: turnsOf(run),
  };
}

/** Equal for runs of one task. Benchmarks each number their tasks from 0, and a run with an unknown task stands alone. */
export function taskKeyOf({ task_id, task, trace_id, metadata }: Run): string {
  if (task_id !== null) return JSON.stringify([metadata.source ?? null, task_id]);
  return task === null || task === OMITTED ? trace_id : task.trim();
}

/** A failed call says nothing of the path that the model would have taken. */
export function hasPath({ status }: Pick<Digest, "status">): boolean {
  return status !== "error" && status !== "aborted";
}
