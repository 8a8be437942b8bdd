// The runs that a command's `[traces...]` and `--run` name. See `addTraceOptions`.
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { loadRun, type ReadProblem, readRuns } from "../read/read-runs.js";
import { loadSettings } from "../settings/load-settings.js";
import type { Settings } from "../settings/settings.js";
import { existingTraces } from "../settings/trace-path.js";
import { DEMO_TRACE } from "../testing/example-models.js";
import type { Run } from "../trace/run.js";
import { configOf, type TraceOptions } from "./options.js";
import { printProblem } from "./output.js";

const MAX_PROBLEMS = 10;
const LOOKALIKES = [
  { pattern: /^\d{1,3}$/, what: "a step", option: "--step" },
  { pattern: /^[\da-f]{4}[\da-f-]*$/i, what: "a run's id", option: "--run" },
];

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

/** The traces named, else the configured ones. */
export function tracePaths(traces: string[], { tracing }: Settings): string[] {
  for (const path of traces) refuseOptionValue(path);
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

/** An option's value, typed without its option, would otherwise be reported as only a missing file. */
function refuseOptionValue(path: string): void {
  const like = LOOKALIKES.find(({ pattern }) => pattern.test(path));
  if (!like || existsSync(path)) return;
  const fix = `If that is ${like.what}, write: ${like.option} ${path}`;
  throw new DecisionTracerError({ code: "trace_not_found", problem: `There is no trace at ${path}.`, fix });
}

/** Warns of the first few lines that cannot be read, and counts the rest. */
export function problemPrinter(): (problem: ReadProblem) => void {
  let count = 0;
  return ({ file, line, message }) => {
    if (++count <= MAX_PROBLEMS) printProblem("Warning", `${file}${line ? `, line ${line}` : ""}: ${message}`);
    if (count === MAX_PROBLEMS + 1) {
      process.once("beforeExit", () => printProblem("Warning", `${count - MAX_PROBLEMS} more problems in the traces.`));
    }
  };
}
