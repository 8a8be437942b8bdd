import { OMITTED } from "../../trace/events.js";
import type { Run } from "../../trace/run.js";
import { isToolError } from "../audit/items/tool-failure.js";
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
  /** Whether its calls are known, and are all that the model chose to make. */
  isWhole: boolean;
  /** The tracer saw none of its steps, so their number is unknown. */
  isUnseen: boolean;
  turns: Turn[];
  /** The whole answer, without case, punctuation or spacing. */
  answerKey: string;
}

const ANSWER_LENGTH = 160;
/** Rewards are sums of floats. */
const PASS = 1 - 1e-6;

export function digestOf(run: Run, summary: RunSummary, expected?: (answer: string) => boolean): Digest {
  const { trace_id, status, final_output } = summary;
  const task = summary.task === OMITTED ? null : summary.task;
  // A live replay was partly copied and perhaps edited, and a resumed run is half of one: neither repeats its task.
  const apart = run.replay_of ? "replay" : run.resume && "resumed";
  // An answer that was not recorded, or that waits for the run to be resumed, neither passes nor fails.
  const isOpen = final_output === OMITTED || status === "paused";
  const passed = !expected ? isRewarded(run) : isOpen ? null : status === "ok" && expected(final_output ?? "");
  const isUnseen = run.steps.length === 0 && run.notes.some(({ code }) => code === "partial");
  // A message log may simply end in a call, but a trace without its end was killed or is still running.
  const isCut = status === "unfinished" && run.source !== "messages";
  return {
    isUnseen,
    isWhole: hasPath(run) && !isUnseen && !isCut,
    trace_id,
    status,
    passed,
    model: summary.model,
    trial: summary.trial,
    scripted: summary.scripted,
    usage: summary.usage,
    cost_usd: summary.cost_usd,
    total_steps: summary.total_steps,
    total_latency_ms: summary.total_latency_ms,
    tool_sequence: summary.tool_sequence,
    taskKey: apart ? trace_id : taskKeyOf(run),
    textKey: apart ? trace_id : taskKeyOf({ ...run, task_id: null }),
    task_id: apart ? `${apart} ${trace_id.slice(0, 8)}` : (run.task_id ?? (task === null ? trace_id : excerpt(task))),
    task: task && excerpt(task),
    answer: final_output && excerpt(final_output, ANSWER_LENGTH),
    answerKey: plainText(final_output ?? ""),
    tool_errors: run.steps.filter((step) => step.type === "tool_call" && isToolError(run, step)).length,
    turns: turnsOf(run),
  };
}

export function isRewarded({ reward }: Run): boolean | null {
  return reward === null ? null : reward >= PASS;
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
