// The runs that a command's `[traces...]` and `--run` name. See `addTraceOptions`.
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { loadRun, readRuns } from "../read/read-runs.js";
import { loadSettings } from "../settings/load-settings.js";
import type { Settings } from "../settings/settings.js";
import { existingTraces } from "../settings/trace-path.js";
import { DEMO_TRACE } from "../testing/example-models.js";
import type { Run } from "../trace/run.js";
import { configOf, type TraceOptions } from "./options.js";
import { printProblem } from "./output.js";

const MAX_PROBLEMS = 10;
const RUN_ID = /^[\da-f]{4}[\da-f-]*$/i;

export function settingsOf(command: Command): Settings {
  return loadSettings({ config: configOf(command) });
}

/** The named run, else the newest. */
export function oneRun(traces: string[], { run }: TraceOptions, settings: Settings): Promise<Run> {
  return loadRun(tracePaths(traces, settings), { run, onProblem: problemPrinter() });
}

/** The named runs, else all, one at a time. */
export function eachRun(traces: string[], { run }: TraceOptions, settings: Settings): AsyncIterable<Run> {
  return readRuns(tracePaths(traces, settings), { run, onProblem: problemPrinter() });
}

export function tracePaths(traces: string[], { tracing }: Settings): string[] {
  const id = traces.find((path) => RUN_ID.test(path) && !existsSync(path));
  if (id !== undefined) {
    throw new DecisionTracerError({
      code: "trace_not_found",
      problem: `There is no trace at ${id}.`,
      fix: `If that is a run's id, write: --run ${id}`,
    });
  }
  if (traces.length > 0) return traces;
  const files = existingTraces(tracing.trace_file);
  if (files.length > 0) return files;
  const named = existsSync(DEMO_TRACE) ? `, such as ${DEMO_TRACE}` : "";
  throw new DecisionTracerError({
    code: "no_traces",
    problem: `Nothing has been recorded in ${tracing.trace_file} yet.`,
    fix: `Name a trace file or folder${named}, or record a run with: decision-tracer run "your task"`,
  });
}

export function problemPrinter(): (problem: { file: string; line: number | null; message: string }) => void {
  let count = 0;
  return ({ file, line, message }) => {
    if (++count <= MAX_PROBLEMS) printProblem("Warning", `${file}${line ? `, line ${line}` : ""}: ${message}`);
    if (count === MAX_PROBLEMS + 1) {
      process.once("beforeExit", () => printProblem("Warning", `${count - MAX_PROBLEMS} more problems in the traces.`));
    }
  };
}
