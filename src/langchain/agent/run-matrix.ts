import pLimit from "p-limit";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { loadSettings } from "../../settings/load-settings.js";
import { resolveModel } from "../../settings/resolve-model.js";
import { DEFAULT_CONCURRENCY } from "../../settings/settings.js";
import type { Run } from "../../trace/run.js";
import { type RunTaskOptions, runTask } from "./run-task.js";

export interface MatrixOptions extends Omit<RunTaskOptions, "model"> {
  /** Keys from the settings. Default: the agent's own model. */
  models?: string[];
  repeat?: number;
  /** Runs under way at once. Default: 4. */
  concurrency?: number;
  onRun?: (run: Run, done: number, total: number) => void;
}

export interface MatrixResult {
  /** By model, then by trial. */
  runs: Run[];
  /** Models whose runs could not even start, as for a missing key. */
  failures: { model: string; error: string }[];
}

/** Runs one task on each model, several times. One model's failure does not cost the others' runs. */
export async function runMatrix(task: string, options: MatrixOptions = {}): Promise<MatrixResult> {
  const { models, repeat = 1, concurrency = DEFAULT_CONCURRENCY, onRun, signal } = options;
  const config = loadSettings(options);
  for (const model of models ?? []) resolveModel(config, model);
  const keys = models ? [...new Set(models)] : [undefined];
  const limit = pLimit(concurrency);
  const errors = new Map<string, unknown>();
  let done = 0;
  const attempt = async (model: string | undefined, trial: number): Promise<Run[]> => {
    if (signal?.aborted) return [];
    try {
      const run = await runTask(task, { ...options, config, model, metadata: { ...options.metadata, trial } });
      onRun?.(run, ++done, keys.length * repeat);
      return [run];
    } catch (error) {
      errors.set(model ?? "default", error);
      return [];
    }
  };
  // Trial by trial, so that an interrupted matrix has some of every model.
  const rounds = Array.from({ length: repeat }, (_, trial) =>
    Promise.all(keys.map((model) => limit(attempt, model, trial))),
  );
  const byTrial = await Promise.all(rounds);
  const runs = keys.flatMap((_, column) => byTrial.flatMap((row) => row[column] ?? []));
  if (runs.length === 0 && errors.size > 0) throw errors.values().next().value;
  return {
    runs,
    failures: [...errors].map(([model, error]) => ({
      model,
      error: messageOf(DecisionTracerError.find(error) ?? error),
    })),
  };
}
