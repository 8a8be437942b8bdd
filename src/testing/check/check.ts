import { statSync } from "node:fs";
import pLimit from "p-limit";
import type { CheckResult, TaskCheck } from "../../analysis/check/types.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { runTask } from "../../langchain/agent/run-task.js";
import { type BenchmarkTask, loadBenchmarks } from "../../settings/benchmarks.js";
import { loadSettings } from "../../settings/load-settings.js";
import type { SettingsOptions } from "../../settings/settings.js";
import type { Run } from "../../trace/run.js";
import { readBaseline, taskFiles } from "./baseline-files.js";
import { blankCheck, checkLive, checkOffline, updateTask } from "./check-task.js";
import { chooseTasks } from "./choose-tasks.js";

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
  signal?: AbortSignal;
  onTask?: (task: TaskCheck, done: number, total: number) => void;
}

/** Runs the benchmark tasks against their expectations and baselines. One task's failure costs no other's result. */
export async function checkBenchmarks(options: CheckOptions = {}): Promise<CheckResult> {
  const { add = false, update = add, offline = false, concurrency = 4, signal, onTask } = options;
  if (update && offline) {
    const problem = "A replay shows no new behaviour, so there is nothing to accept offline.";
    throw new DecisionTracerError({ code: "bad_option", problem, fix: "Leave out --offline." });
  }
  const config = loadSettings(options);
  const { root, baselines, tasks: all } = loadBenchmarks(options.file, config.root);
  const chosen = chooseTasks(all, options.tasks);
  const traceStart = statSync(config.tracing.trace_file, { throwIfNoEntry: false })?.size ?? 0;
  const limit = pLimit(concurrency);

  function attempt({ id, task, agent, root: folder, model }: BenchmarkTask, trial: number): Promise<Run> {
    signal?.throwIfAborted();
    return runTask(task, { config, agent, root: folder, model, signal, metadata: { task_id: id, trial } });
  }

  async function checkOne(task: BenchmarkTask): Promise<TaskCheck> {
    const files = taskFiles(baselines, task.id);
    const subject = { task, files, config, root, baseline: readBaseline(files.baseline) };
    if (offline) return limit(checkOffline, subject);
    const trials = Array.from({ length: task.repeat }, (_, trial) => limit(attempt, task, trial));
    await Promise.allSettled(trials);
    const runs = await Promise.all(trials);
    return update ? updateTask(subject, runs, add, traceStart) : checkLive(subject, runs);
  }

  let done = 0;
  const tasks = await Promise.all(
    chosen.map(async (task) => {
      const check = await checkOne(task).catch((error: unknown): TaskCheck => {
        const own = DecisionTracerError.find(error);
        return { ...blankCheck(task), problem: { text: messageOf(own ?? error), kind: own?.kind ?? "run" } };
      });
      onTask?.(check, ++done, chosen.length);
      return check;
    }),
  );
  const passed = tasks.every(({ status }) => status === "passed" || status === "updated");
  return { passed, mode: offline ? "offline" : update ? "update" : "live", baselines, tasks };
}
