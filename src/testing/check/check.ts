import pLimit from "p-limit";
import type { CheckResult, TaskCheck } from "../../analysis/check/types.js";
import { groupBy } from "../../analysis/group-by.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { runTask } from "../../langchain/agent/run-task.js";
import { type BenchmarkTask, loadBenchmarks } from "../../settings/benchmarks.js";
import { loadSettings } from "../../settings/load-settings.js";
import { DEFAULT_CONCURRENCY, type SettingsOptions } from "../../settings/settings.js";
import { tracePathAt } from "../../settings/trace-path.js";
import { readBaseline, taskFiles } from "./baseline-files.js";
import { blankCheck, checkLive, checkOffline, updateTask } from "./check-task.js";
import { chooseTasks } from "./choose-tasks.js";
import { endOf, type TraceEnd } from "./trace-tail.js";

export interface CheckOptions extends SettingsOptions {
  /** The benchmark file. Default: `config/benchmarks.toml` in the project. */
  file?: string;
  /** Only the tasks with these ids. */
  tasks?: string[];
  /** Accepts today's behaviour. With `add`, new paths join the accepted ones instead of replacing them. */
  update?: boolean;
  add?: boolean;
  /** Replays the recordings, with no key and no network. */
  offline?: boolean;
  /** Runs under way at once. Default: 4. */
  concurrency?: number;
  /** Ends the check with the error `interrupted`. No task that was under way is judged or accepted. */
  signal?: AbortSignal;
  onTask?: (task: TaskCheck, done: number, total: number) => void;
}

/** Runs the benchmark tasks against their expectations and baselines. One task's failure costs no other's result. */
export async function checkBenchmarks(options: CheckOptions = {}): Promise<CheckResult> {
  const { add = false, update = add, offline = false, concurrency = DEFAULT_CONCURRENCY, signal, onTask } = options;
  if (update && offline) {
    const problem = "A replay shows no new behaviour, so there is nothing to accept offline.";
    throw new DecisionTracerError({ code: "bad_option", problem, fix: "Leave out --offline." });
  }
  const config = loadSettings(options);
  const { root, baselines, tasks: all } = loadBenchmarks(options.file, config.root);
  const chosen = chooseTasks(all, options.tasks);
  const limit = pLimit(concurrency);

  /** Waits for a free place, and is not begun after an interruption. */
  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return limit(() => {
      signal?.throwIfAborted();
      return work();
    });
  }

  async function checkOne(task: BenchmarkTask): Promise<TaskCheck> {
    const { id, agent, model, repeat } = task;
    const files = taskFiles(baselines, id);
    const subject = { task, files, config, root, baseline: readBaseline(files.baseline) };
    if (offline) return inTurn(() => checkOffline(subject));
    let end: TraceEnd | null = null;
    const trials = Array.from({ length: repeat }, (_, trial) =>
      inTurn(() => {
        end ??= endOf(tracePathAt(config.tracing.trace_file, Date.now()));
        return runTask(task.task, { config, agent, root: task.root, model, signal, metadata: { task_id: id, trial } });
      }),
    );
    await Promise.allSettled(trials);
    signal?.throwIfAborted();
    const runs = await Promise.all(trials);
    return update ? updateTask(subject, runs, add, end) : checkLive(subject, runs);
  }

  let done = 0;
  const checks = await Promise.all(
    chosen.map(async (task) => {
      const check = await checkOne(task).catch((error: unknown) => (signal?.aborted ? null : couldNotRun(task, error)));
      if (check) onTask?.(check, ++done, chosen.length);
      return check;
    }),
  );
  const tasks = checks.filter((check) => check !== null);
  if (tasks.length < chosen.length) throw interrupted(tasks, chosen.length);
  const passed = tasks.every(({ status }) => status === "passed" || status === "updated");
  return { passed, mode: offline ? "offline" : update ? "update" : "live", baselines, tasks };
}

function couldNotRun(task: BenchmarkTask, error: unknown): TaskCheck {
  const own = DecisionTracerError.find(error);
  return { ...blankCheck(task), problem: { text: messageOf(own ?? error), kind: own?.kind ?? "run" } };
}

function interrupted(finished: TaskCheck[], total: number): DecisionTracerError {
  const results = groupBy(finished, ({ status }) => status).map(
    (alike) => `${alike[0].status.replace("_", " ")}: ${alike.map(({ id }) => id).join(", ")}`,
  );
  const soFar = results.length > 0 ? ` (${results.join("; ")})` : "";
  return new DecisionTracerError({
    code: "interrupted",
    kind: "run",
    problem: `The check was interrupted with ${finished.length} of ${total} tasks done${soFar}.`,
    fix: "Run it again, or choose the others with --task-id.",
  });
}
