import type { Run } from "../trace/run.js";
import { buildRun } from "./build-run.js";
import { byStart, chooseRuns } from "./choose-runs.js";
import { findingsReader } from "./findings.js";
import { indexRuns, noRuns } from "./index-runs.js";
import { PausedRuns } from "./paused-runs.js";
import { type OnProblem, problemSink } from "./problems.js";
import type { RunIndex } from "./run-index.js";
import { linesOfRuns } from "./run-lines.js";
import type { IndexedRun, RunTable } from "./run-table.js";

export type { ReadProblem } from "./problems.js";

export interface ReadOptions {
  /** Only this run, or these: a whole id, or a start that no other id shares. */
  run?: string | string[];
  /** Hears of each line that could not be read. Without it, they become one process warning. */
  onProblem?: OnProblem;
}

/** Streams the runs in files, folders, `.gz` files and pipes: each once and whole, in the order in which they end. */
export async function* readRuns(paths: string | string[], options: ReadOptions = {}): AsyncIterable<Run> {
  for await (const { run } of read(paths, options)) yield run;
}

/** All the runs, oldest first. */
export async function loadRuns(paths: string | string[], options: ReadOptions = {}): Promise<Run[]> {
  const found: Found[] = [];
  for await (const one of read(paths, options)) found.push(one);
  return found.sort((a, b) => byStart(a.indexed, b.indexed)).map(({ run }) => run);
}

/** The run that began last, or the one that `options.run` names. No other run is parsed. */
export async function loadRun(paths: string | string[], options: ReadOptions = {}): Promise<Run> {
  for await (const { run } of read(paths, options, newestFirst)) return run;
  throw noRuns([paths].flat(), true);
}

interface Found {
  run: Run;
  indexed: IndexedRun;
}

/** Orders the chosen runs into passes over the input. */
type Plan = (rows: number[], table: RunTable) => Iterable<number[]>;

async function* read(paths: string | string[], options: ReadOptions, plan?: Plan): AsyncGenerator<Found> {
  const { report, flush } = problemSink(options.onProblem);
  const index = await indexRuns([paths].flat(), report).catch((error: unknown) => {
    flush();
    throw error;
  });
  try {
    let any = false;
    for await (const found of runsIn(index, options.run, report, plan)) {
      any = true;
      yield found;
    }
    if (!any) throw noRuns([paths].flat(), true);
  } finally {
    flush();
    await index.close();
  }
}

/** The runs of an index that is already open, or those that `id` names. */
export async function* runsIn(
  index: RunIndex,
  id: ReadOptions["run"],
  report: OnProblem,
  plan: Plan = (rows) => [rows],
): AsyncGenerator<Found> {
  const paused = new PausedRuns(index);
  const findingsOf = findingsReader(report);
  for (const rows of plan(chooseRuns(index.table, id), index.table)) {
    for await (const lines of linesOfRuns(index, index.table.runs(rows), report)) {
      const run = buildRun(lines, report);
      if (!run) continue;
      if (run.resume && run.thread_id !== null) run.resumes = await paused.before(lines.run, run.thread_id);
      run.file = lines.lines[0]?.file ?? null;
      if (run.file) run.findings = findingsOf(run.file, run.trace_id);
      yield { run, indexed: lines.run };
    }
  }
}

/** One run at a time: the next is needed only where every line of the newer one is damaged. */
function* newestFirst(rows: number[], table: RunTable): Iterable<number[]> {
  for (const row of rows.sort((a, b) => table.compare(b, a))) yield [row];
}
