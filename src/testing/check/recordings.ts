// A recording is one accepted run, as a plain trace.
import { createReadStream, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Change } from "../../analysis/check/types.js";
import { isAsRecorded } from "../../analysis/request-diff.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { checkRecording } from "../../langchain/replay/check-recording.js";
import { loadRun } from "../../read/read-runs.js";
import { openRecording } from "../../record/recording.js";
import type { BenchmarkTask } from "../../settings/benchmarks.js";
import type { Settings } from "../../settings/settings.js";
import { parseJson } from "../../trace/json.js";
import type { Run } from "../../trace/run.js";
import { replay } from "../replay.js";
import { writeWhole } from "./baseline-files.js";

export interface Replayed {
  run: Run;
  /** The first thing that today's harness does differently. */
  change: Change | null;
  notes: string[];
}

/** Null where there is no recording. */
export async function replayRecording(file: string, task: BenchmarkTask, config: Settings): Promise<Replayed | null> {
  if (!existsSync(file)) return null;
  const run = await loadRun(file);
  const redactor = openRecording({ config, enabled: false }).redactor();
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

/** Copies the run's lines from its trace file, where they are at byte `start` or later. */
export async function writeRecording(file: string, run: Run, start: number): Promise<void> {
  checkRecording(run);
  const lines: string[] = [];
  if (run.file) {
    for await (const line of createInterface({ input: createReadStream(run.file, { start }) }))
      if (line.includes(run.trace_id) && Object(parseJson(line)).trace_id === run.trace_id) lines.push(line);
  }
  if (Object(parseJson(lines[0] ?? "")).step !== 1) {
    const problem = "The run is not in the trace file.";
    throw new DecisionTracerError({ code: "not_replayable", problem, fix: "Set enabled = true under [tracing]." });
  }
  writeWhole(file, `${lines.join("\n")}\n`);
}
