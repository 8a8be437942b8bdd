// What `compare --json` prints. `docs/compare.md` is its reference.
import type { RunStatus } from "../../trace/events.js";
import type { Rate } from "../../trace/finding.js";
import type { Spending } from "../cost/totals.js";
import type { Divergence } from "./divergence.js";

export interface Comparison {
  models: ModelComparison[];
  tasks: TaskComparison[];
}

export interface ModelComparison extends Spending {
  model: string | null;
  scripted: boolean;
  runs: number;
  tasks: number;
  /** Runs that ended in an error, a limit or an abort, and tool calls that failed. */
  errors: number;
  tool_errors: number;
  /** Per run, over the runs for which each is known. `usage` and `cost_usd` are totals, null unless all are known. */
  mean_steps: number | null;
  mean_tool_calls: number | null;
  median_latency_ms: number | null;
  mean_tokens: number | null;
  mean_cost_usd: number | null;
  /** From k = 1: the chance that k runs of a task all pass. Empty without a reward or an expectation. */
  pass_hat_k: number[];
  /** Of the tasks that were repeated, those whose runs all took one path. */
  steady_tasks: Rate | null;
}

export interface ComparedRun {
  trace_id: string;
  model: string | null;
  trial: number | null;
  status: RunStatus;
  passed: boolean | null;
  /** The start of its answer. */
  answer: string | null;
}

export interface Path {
  tools: string[];
  count: number;
  /** Places in the task's `runs`. */
  runs: number[];
}

export interface Repeats {
  model: string | null;
  runs: number;
  paths: Path[];
  /** The share of runs on the commonest path; null for a single run. */
  agreement: Rate | null;
  /** Whether the interval rules out that fewer than 80% of runs take that path. */
  stable: boolean;
  /** Where the runs first call different tools. */
  first_split: Divergence | null;
  passes: number | null;
}

export interface Difference {
  kind: "tools" | "order" | "arguments" | "answer" | "no_tools";
  /** A place in the task's `runs`. Each is set against the first of the alignment. */
  run: number;
  text: string;
}

export interface Alignment {
  /** Places in the task's `runs`, one for each column. */
  runs: number[];
  rows: { same: boolean; cells: ({ step: number | null; action: string } | null)[] }[];
}

export interface TaskComparison {
  /** The run's `task_id`, else its task's text. */
  task_id: string;
  task: string | null;
  runs: ComparedRun[];
  /** Sequences of tool names in recorded order, commonest first. A run that was cut short or unseen has none. */
  paths: Path[];
  distinct_paths: number;
  first_divergence: Divergence | null;
  models: Repeats[];
  alignment: Alignment | null;
  differences: Difference[];
}
