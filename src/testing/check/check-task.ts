import { rmSync } from "node:fs";
import { accept } from "../../analysis/check/accept.js";
import { baselineOf, departureFrom } from "../../analysis/check/baseline.js";
import { baselineText } from "../../analysis/check/baseline-text.js";
import { harnessChanges } from "../../analysis/check/changes.js";
import { brokenExpectations, runFault } from "../../analysis/check/expectations.js";
import type { Baseline, RunVerdict, TaskCheck } from "../../analysis/check/types.js";
import { loadPricer } from "../../analysis/cost/pricer.js";
import { totalsOf } from "../../analysis/cost/totals.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { BenchmarkTask } from "../../settings/benchmarks.js";
import type { Settings } from "../../settings/settings.js";
import { writeWhole } from "../../settings/write-whole.js";
import type { Run } from "../../trace/run.js";
import { machinePlaces, type TaskFiles } from "./baseline-files.js";
import { replayRecording, writeRecording } from "./recordings.js";
import type { TraceEnd } from "./trace-tail.js";

export interface Subject {
  task: BenchmarkTask;
  files: TaskFiles;
  baseline: Baseline | null;
  config: Settings;
  /** The benchmark file's project. */
  root: string;
}

interface Judged {
  run: Run;
  today: Baseline;
  verdict: RunVerdict;
}

const UPDATE = "check --update";
const NO_BASELINE: Partial<TaskCheck> = {
  status: "no_baseline",
  problem: { text: `This task has no baseline. Make one with ${UPDATE}, and commit it.`, kind: "run" },
};

export function blankCheck({ id, repeat, pass_rate }: BenchmarkTask): TaskCheck {
  const nothing = { passes: 0, runs: [], changes: [], notes: [], scripted: false };
  return { id, status: "error", problem: null, repeat, pass_rate, ...nothing };
}

export async function checkLive(subject: Subject, runs: Run[]): Promise<TaskCheck> {
  const judged = await Promise.all(runs.map((run) => judge(subject, run)));
  const check = summarize(subject, judged);
  return subject.baseline || check.status === "error" ? check : { ...check, ...NO_BASELINE };
}

/** Accepts the runs that ended well and meet the expectations, if enough do. Their lines come after `end`. */
export async function updateTask(
  subject: Subject,
  runs: Run[],
  add: boolean,
  end: TraceEnd | null,
): Promise<TaskCheck> {
  const { task, files, baseline } = subject;
  const judged = await Promise.all(runs.map((run) => judge({ ...subject, baseline: null }, run)));
  const check = summarize(subject, judged);
  const [first, ...others] = judged.filter(({ verdict }) => verdict.passed);
  if (check.status !== "passed" || !first) return { ...check, notes: [...check.notes, "Nothing was accepted."] };

  for (const { today, verdict } of [first, ...others])
    verdict.divergence = baseline && departureFrom(baseline.paths, today.paths[0] ?? []);
  const next = accept(baseline, [first.today, ...others.map(({ today }) => today)], add);
  if (next !== baseline) writeWhole(files.baseline, baselineText(next));
  let isRecorded = false;
  if (task.record && !(await recordingHolds({ ...subject, baseline: next }))) {
    try {
      await writeRecording(files.recording, first.run, end);
      isRecorded = true;
    } catch (error) {
      if (DecisionTracerError.find(error)?.code !== "not_replayable") throw error;
      rmSync(files.recording, { force: true });
      check.notes.push(`No recording was made for --offline. ${(error as Error).message}`);
    }
  }
  return { ...check, status: next !== baseline || isRecorded ? "updated" : "passed" };
}

export async function checkOffline(subject: Subject): Promise<TaskCheck> {
  const { files, baseline, config } = subject;
  const task = { ...subject.task, repeat: 1, pass_rate: 1 };
  if (!baseline) return { ...blankCheck(task), ...NO_BASELINE };
  const replayed = await replayRecording(files.recording, task, config);
  if (!replayed) {
    const text = `This task has no recording. Make one with ${UPDATE}${task.record ? "" : " and record = true"}, and commit it.`;
    return { ...blankCheck(task), problem: { text, kind: "run" } };
  }
  // The recording holds the folders of the machine that made it, which are unknown here.
  const withArguments = !/<(?:root|home|tmp)>/.test(JSON.stringify(baseline.paths));
  const check = summarize({ ...subject, task }, [await judge(subject, replayed.run, withArguments)]);
  const { change, notes } = replayed;
  if (!change) return { ...check, changes: [], notes };
  const text = `Today's agent differs from the recording, so the recorded replies say nothing about it. Run it live with ${UPDATE}.`;
  const runs = check.runs.map((run) => ({ ...run, passed: false }));
  return { ...check, status: "failed", problem: { text, kind: "run" }, passes: 0, runs, changes: [change], notes };
}

/** A recording has ids and times, so it is replaced only once it would fail. */
async function recordingHolds(subject: Subject): Promise<boolean> {
  try {
    return (await checkOffline(subject)).status === "passed";
  } catch (error) {
    if (DecisionTracerError.find(error)?.code === "newer_format") throw error;
    return false;
  }
}

async function judge({ task, baseline, config, root }: Subject, run: Run, withArguments = true): Promise<Judged> {
  const options = { places: machinePlaces(root), ignoreArguments: task.ignore_arguments };
  const today = { ...baselineOf(run, options), id: task.id };
  const error = runFault(run);
  const cost = task.max_cost_usd === undefined ? null : await costOf(run, config);
  const broken = error ? [] : brokenExpectations(run, task, cost);
  const divergence = baseline && !error ? departureFrom(baseline.paths, today.paths[0] ?? [], { withArguments }) : null;
  const passed = !error && broken.length === 0 && !divergence;
  return { run, today, verdict: { trace_id: run.trace_id, passed, error, broken, divergence } };
}

async function costOf(run: Run, settings: Settings): Promise<number | null> {
  const price = await loadPricer(run, { settings });
  const decisions = run.steps.filter((step) => step.type === "llm_decision").filter(({ error }) => !error);
  return totalsOf(decisions.map((step) => ({ usage: null, cost_usd: price(step) }))).cost_usd;
}

function summarize({ task, baseline }: Subject, judged: Judged[]): TaskCheck {
  const runs = judged.map(({ verdict }) => verdict);
  const passes = runs.filter(({ passed }) => passed).length;
  const sample = judged.find(({ verdict }) => !verdict.error) ?? judged.find(({ run }) => run.steps.length > 0);
  const excluded = sample?.run.excluded.map((name) => `include_${name}`).join(", ");
  const failure = runs.every(({ error }) => error) ? "error" : "failed";
  return {
    ...blankCheck(task),
    status: passes / task.repeat >= task.pass_rate ? "passed" : failure,
    passes,
    runs,
    changes: baseline && sample ? harnessChanges(baseline, sample.today) : [],
    notes: excluded ? [`Text that the settings keep out of traces (${excluded}) was not compared.`] : [],
    scripted: judged.some(({ run }) => run.scripted),
  };
}
