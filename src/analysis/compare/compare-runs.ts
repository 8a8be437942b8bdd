import type { Run } from "../../trace/run.js";
import { totalsOf } from "../cost/totals.js";
import { type ExplainOptions, summarizeRun } from "../explain-run.js";
import { groupBy } from "../group-by.js";
import { redactCalls } from "../redact-run.js";
import { mean, median, passHatK, rateOf } from "../statistics.js";
import { textPattern } from "../text-pattern.js";
import { tokenTotal } from "../wording/units.js";
import { compareTask } from "./compare-task.js";
import { type Digest, digestOf } from "./digest.js";
import type { Comparison, ModelComparison, TaskComparison } from "./types.js";

export interface CompareOptions extends ExplainOptions {
  /** An expectation in place of rewards: text or a regular expression that a passing answer holds. */
  match?: string;
  /** Treats all the runs as one task, whatever each was asked. */
  asOneTask?: boolean;
}

/** Compares runs by task and model. It calls no model. */
export async function compareRuns(
  runs: Iterable<Run> | AsyncIterable<Run>,
  options: CompareOptions = {},
): Promise<Comparison> {
  const expected = options.match === undefined ? undefined : textPattern(options.match);
  const digests: Digest[] = [];
  for await (const run of runs) {
    const summary = await summarizeRun(run, options);
    digests.push(digestOf(redactCalls(run, options), summary, expected));
  }
  adoptTaskIds(digests);
  if (options.asOneTask) for (const digest of digests) digest.taskKey = "";
  const tasks = groupBy(digests, ({ taskKey }) => taskKey).map(compareTask);
  return { models: groupBy(digests, ({ model }) => model).map((own) => compareModel(own, tasks)), tasks };
}

/** A run without a `task_id` joins the task that has its text, if only one has. */
function adoptTaskIds(digests: Digest[]): void {
  for (const alike of groupBy(digests, ({ textKey }) => textKey)) {
    const [first, ...others] = alike.filter(({ taskKey, textKey }) => taskKey !== textKey);
    if (!first || others.some(({ taskKey }) => taskKey !== first.taskKey)) continue;
    for (const digest of alike) Object.assign(digest, { taskKey: first.taskKey, task_id: first.task_id });
  }
}

function compareModel(runs: [Digest, ...Digest[]], all: TaskComparison[]): ModelComparison {
  const { model } = runs[0];
  const tasks = all.flatMap(({ models }) => models.filter((repeats) => repeats.model === model));
  const repeated = tasks.filter(({ agreement }) => agreement !== null);
  const known = (figure: (run: Digest) => number | null): number[] => runs.flatMap((run) => figure(run) ?? []);
  const judged = groupBy(
    runs.filter(({ passed }) => passed !== null),
    ({ taskKey }) => taskKey,
  );
  const { usage, cost_usd } = totalsOf(runs);
  return {
    model,
    scripted: runs.some(({ scripted }) => scripted),
    runs: runs.length,
    tasks: tasks.length,
    errors: runs.filter(({ status }) => ["error", "step_limit", "aborted"].includes(status)).length,
    tool_errors: runs.reduce((sum, { tool_errors }) => sum + tool_errors, 0),
    mean_steps: mean(known((run) => (run.isUnseen ? null : run.total_steps))),
    mean_tool_calls: mean(known((run) => (run.isUnseen ? null : run.tool_sequence.length))),
    median_latency_ms: median(known((run) => run.total_latency_ms)),
    mean_tokens: mean(known((run) => tokenTotal(run.usage))),
    mean_cost_usd: mean(known((run) => run.cost_usd)),
    usage,
    cost_usd,
    pass_hat_k: passHatK(
      judged.map((group) => ({ hits: group.filter(({ passed }) => passed).length, samples: group.length })),
    ),
    steady_tasks:
      repeated.length > 0
        ? rateOf({ hits: repeated.filter(({ paths }) => paths.length === 1).length, samples: repeated.length })
        : null,
  };
}
