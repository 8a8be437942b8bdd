// A recording is one accepted run, as a plain trace.
import { existsSync } from "node:fs";
import type { Change } from "../../analysis/check/types.js";
import { redactorOf } from "../../analysis/redact-run.js";
import { isAsRecorded } from "../../analysis/request-diff.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { checkRecording } from "../../langchain/replay/check-recording.js";
import { loadRun } from "../../read/read-runs.js";
import type { BenchmarkTask } from "../../settings/benchmarks.js";
import type { Settings } from "../../settings/settings.js";
import { writeWhole } from "../../settings/write-whole.js";
import type { Run } from "../../trace/run.js";
import { replay } from "../replay.js";
import { eventIn, linesOfRun, linesSince, type TraceEnd } from "./trace-tail.js";

interface Replayed {
  run: Run;
  /** The first thing that today's harness does differently. */
  change: Change | null;
  notes: string[];
}

/** Null where there is no recording. */
export async function replayRecording(file: string, task: BenchmarkTask, config: Settings): Promise<Replayed | null> {
  if (!existsSync(file)) return null;
  const run = await loadRun(file);
  const redactor = redactorOf({ settings: config });
  const text = task.task.replaceAll("\r\n", "\n");
  if (!isAsRecorded(run.task?.replaceAll("\r\n", "\n"), text, redactor))
    return { run, change: { kind: "task", name: null, before: run.task, after: redactor.text(text) }, notes: [] };
  // The model is named, or a replay would take the recorded one and miss a change of the default.
  const model = task.model ?? (config.models.default === null ? undefined : "default");
  const { difference, notes } = await replay(run, { config, agent: task.agent, root: task.root, model });
  if (!difference) return { run, change: null, notes };
  const { kind, name, before, after } = difference;
  const isModel = kind === "setting" && name === "model";
  return { run, change: { kind: isModel ? "model" : kind, name: isModel ? null : name, before, after }, notes };
}

/** Copies the run's lines from its trace file, where they come after `end`. */
export async function writeRecording(file: string, run: Run, end: TraceEnd | null): Promise<void> {
  checkRecording(run);
  const lines = run.file ? linesOfRun(await linesSince(end, run.file), run.trace_id) : [];
  if (eventIn(lines[0])?.step !== 1) {
    const fix = run.file
      ? `Check that ${run.file} can be written, and update again.`
      : "Set enabled = true under [tracing].";
    throw new DecisionTracerError({ code: "not_replayable", problem: "The run is not in the trace file.", fix });
  }
  writeWhole(file, `${lines.join("\n")}\n`);
}
